"""Turns a spider's own Request into bytes and back, without running a stranger's code."""

import logging
import pickle
import sys
import uuid
from enum import Enum, auto
from typing import Any

from scrapy import Request, Spider
from scrapy.utils.request import fingerprint, request_from_dict

from crawler_project.config.private_record import PrivateRecord
from crawler_project.errors import DowserError
from crawler_project.model import OwnRequest
from crawler_project.store.request_fields import is_secret, plain_data_in

logger = logging.getLogger(__name__)


class Trust(Enum):
    """How much is taken from a stored request that this user has not signed."""

    NOTHING = auto()  # a stock spider makes no request of its own
    DATA = auto()  # the folder named the spider
    CODE = auto()  # the user did


class StoredRequests:
    def __init__(self, spider: Spider, record: PrivateRecord, trust: Trust) -> None:
        self._spider, self._record, self._trust = spider, record, trust
        self._unstorable: dict[bytes, Request] = {}

    def dump(self, request: Request) -> OwnRequest:
        try:
            fields = request.to_dict(spider=self._spider)
            return OwnRequest(self._record.signed(pickle.dumps(fields)), is_secret(fields))
        except (ValueError, TypeError, AttributeError, pickle.PicklingError) as error:
            if not self._unstorable:
                logger.warning("A request's callback or meta will not survive a restart: %s", error)
            token = pickle.dumps(uuid.uuid4().hex)
            self._unstorable[token] = request
            return OwnRequest(token, bool(tag_of(request)))

    def load(self, data: bytes, url: str) -> Request | None:
        """None means that the URL is fetched as a plain page."""
        if data in self._unstorable:
            return self._unstorable[data]
        try:
            fields = self._fields_of(data)
            return request_from_dict(fields, spider=self._spider) if fields else None
        except (ValueError, AttributeError, ImportError) as error:  # the spider has been changed
            logger.warning("%s is fetched as a plain page: %s", url, error)
            return None

    def _fields_of(self, data: bytes) -> dict[str, Any] | None:
        if self._trust is Trust.CODE or self._record.has_signed(data):
            fields = pickle.loads(data)
        elif self._trust is Trust.DATA:
            fields = self._data_in(data)
        else:
            return None
        return fields if isinstance(fields, dict) else None

    def _data_in(self, data: bytes) -> object:
        try:
            fields = plain_data_in(data)
            if isinstance(fields, dict) and "_class" in fields:
                _check_request_class(str(fields["_class"]))
        except pickle.UnpicklingError as error:
            raise DowserError(
                f"A request that is stored in this crawl names code ({error}), and nothing here "
                "shows that you stored it. If the crawl is yours, go on with the command that "
                f"began it, which names the spider {self._spider.name}."
            ) from None
        return fields


def _check_request_class(path: str) -> None:
    """Scrapy would import whatever the path names, and call it."""
    module, _, name = path.rpartition(".")
    found = getattr(sys.modules.get(module), name, None)
    if not (isinstance(found, type) and issubclass(found, Request)):
        raise pickle.UnpicklingError(path)


def tag_of(request: Request) -> str:
    """A tag keeps a form apart from the page at its URL."""
    return fingerprint(request).hex() if request.method != "GET" or request.body else ""

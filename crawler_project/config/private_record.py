"""What this user gave one crawl, kept outside its folder.

A folder gets copied and shared, so nothing in it proves who wrote it.
"""

import hmac
import json
import logging
import secrets
from contextlib import suppress

from platformdirs import user_state_path

from crawler_project.store.files import replacing
from crawler_project.urls.filenames import short_hash

logger = logging.getLogger(__name__)

SIGNATURE_BYTES = 32
OWNER_ONLY = 0o700


class PrivateRecord:
    """It has a file only once there is something to keep."""

    def __init__(self, crawl_uuid: str | None) -> None:
        self._path = user_state_path("dowser") / "crawls" / f"{short_hash(str(crawl_uuid))}.json"
        self.arguments: dict[str, str] = {}
        self.settings: dict[str, str] = {}
        self._key = ""
        with suppress(OSError, ValueError):
            self.arguments, self.settings, self._key = json.loads(self._path.read_bytes())

    def keep(self, arguments: dict[str, str], settings: dict[str, str]) -> None:
        if (arguments, settings) != (self.arguments, self.settings):
            self.arguments, self.settings = arguments, settings
            self._save()

    def signed(self, data: bytes) -> bytes:
        if not self._key:
            self._key = secrets.token_hex()
            self._save()
        return data + self._signature(data)

    def has_signed(self, signed: bytes) -> bool:
        data, signature = signed[:-SIGNATURE_BYTES], signed[-SIGNATURE_BYTES:]
        return bool(self._key) and hmac.compare_digest(signature, self._signature(data))

    def _signature(self, data: bytes) -> bytes:
        return hmac.digest(self._key.encode(), data, "sha256")

    def _save(self) -> None:
        scratch = self._path.with_suffix(f".{secrets.token_hex(4)}")  # workers may write at once
        try:
            self._path.parent.mkdir(OWNER_ONLY, parents=True, exist_ok=True)
            with replacing(self._path, scratch) as file:
                file.write(json.dumps([self.arguments, self.settings, self._key]).encode())
        except OSError as error:
            logger.warning(
                "Cannot write %s (%s), so go on with this same command, and not with resume.",
                self._path,
                error.strerror,
            )

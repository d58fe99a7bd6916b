"""What can be learnt of a stored Request without Scrapy, and without running any code."""

import pickle
from io import BytesIO
from typing import Any, NoReturn


class _DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"{module}.{name}")


def plain_data_in(data: bytes) -> object:
    """This raises `UnpicklingError` if the pickle names a class or a function."""
    try:
        return _DataUnpickler(BytesIO(data)).load()
    except EOFError:
        raise pickle.UnpicklingError("it is cut short") from None


def is_secret(fields: dict[str, Any]) -> bool:
    is_form = fields["method"] != "GET" or fields["body"]
    has_login = {b"Authorization", b"Cookie"} & fields["headers"].keys()
    return bool(is_form or has_login or fields["cookies"] or "http_pass" in fields["meta"])

from collections.abc import Callable
from typing import TypeVar

_K = TypeVar("_K")
_V = TypeVar("_V")


class Memo(dict[_K, _V]):
    """A bounded cache whose hits cost no Python call."""

    def __init__(self, compute: Callable[[_K], _V], size: int = 200_000) -> None:
        self._compute, self._size = compute, size

    def __missing__(self, key: _K) -> _V:
        if len(self) >= self._size:
            self.clear()
        value = self[key] = self._compute(key)
        return value

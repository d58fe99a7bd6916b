"""Whether a run can go on. Parts report their trouble here, and the supervisor acts on it."""

from collections.abc import Callable

from crawler_project.errors import DowserError, StoreLostError


class Health:
    """Inside `with health:`, a lost database is waited for, and any other error stops the run."""

    def __init__(self) -> None:
        self.error: DowserError | None = None
        self.connected = True
        self.on_trouble: Callable[[DowserError], None] = lambda error: None

    @property
    def is_usable(self) -> bool:
        return self.error is None and self.connected

    def report(self, error: DowserError) -> None:
        if self.error is None:
            if not isinstance(error, StoreLostError):
                self.error = error
            self.on_trouble(error)

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, DowserError):
            self.report(error)
        return isinstance(error, DowserError)

"""Errors that a person can act on. Commands print them without a traceback."""


class DowserError(Exception):
    """The job could not be done."""

    exit_status = 1


class UsageError(DowserError):
    """An argument or a setting is wrong."""

    exit_status = 2


class MissingExtraError(UsageError):
    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the '{extra}' extra. "
            f'In Dowser\'s checkout, run: pip install ".[{extra}]"'
        )

"""A user's regular expression, with a limit on how long it may run."""

from crawler_project.errors import UsageError

MAX_TIMEOUTS = 5


class SlowPatternError(Exception):
    """The pattern ran out of time on one text."""


class Pattern:
    def __init__(self, name: str, source: str, timeout: float, ignore_case: bool = False) -> None:
        import regex

        try:
            self._compiled = regex.compile(source, regex.IGNORECASE if ignore_case else 0)
        except (regex.error, RecursionError, OverflowError) as error:
            raise UsageError(
                f"{name}={source!r} is not a regular expression: {error}. "
                "Put a backslash before a character such as ( [ * + ? to match it as it is."
            ) from None
        self.source = source
        self._timeout, self._timeouts = timeout, 0
        self._complaint = (
            f"{name}={source!r} timed out after {timeout:g} s, because it backtracks too much. "
            "Simplify it, or raise PATTERN_TIMEOUT."
        )

    def found_in(self, text: str) -> bool:
        try:
            return self._compiled.search(text, timeout=self._timeout) is not None
        except TimeoutError:
            self._timeouts += 1
            if self._timeouts >= MAX_TIMEOUTS:
                raise UsageError(self._complaint) from None
            raise SlowPatternError(self._complaint) from None

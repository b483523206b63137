"""The exceptions of this package. Catch `FootfallError` to catch them all."""


class FootfallError(Exception):
    """Footfall could not do what was asked. The message says why."""


class InvalidArgumentError(FootfallError, ValueError):
    """An argument is wrong, such as an unknown feature or a key of the wrong type.

    For a request view, `row` counts from 0, and it and `column` say which value is at fault.
    """

    def __init__(self, message: str, row: int | None = None, column: str | None = None) -> None:
        super().__init__(message)
        self.row = row
        self.column = column


class TooLargeError(InvalidArgumentError):
    """One row is over the server's limits, so that splitting the batch does not help."""


class AuthenticationError(FootfallError):
    """The token is missing, or the server does not know it."""


class PermissionDeniedError(FootfallError):
    """The token may not read this."""


class NotFoundError(FootfallError):
    """The server has no such request view or route."""


class ServerError(FootfallError):
    """The server failed, or its answer was not one of Footfall's."""


class UnavailableError(FootfallError):
    """The server cannot be reached, is overloaded, or got no answer from HBase. Try again later.

    `retry_after` is the number of seconds that the server asks you to wait, if it said so.
    """

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class DeadlineExceededError(UnavailableError, TimeoutError):
    """The call did not finish within its timeout."""


class DistributionNotFoundError(FootfallError):
    """The `footfall` command, which `check`, `compute` and `training_set` run, was not found."""


class CommandError(FootfallError):
    """The `footfall` command failed. `stderr` is all that it printed, for a bug report."""

    def __init__(self, message: str, stderr: str = "") -> None:
        super().__init__(message)
        self.stderr = stderr


class DefinitionsError(FootfallError):
    """The definitions have a mistake.

    `file` is "<sql>" for definitions that were given as text. `line` and `column` count from 1,
    and are None if they are not known. `text` is that line.
    """

    def __init__(
        self, reason: str, file: str, line: int | None, column: int | None, text: str | None
    ) -> None:
        super().__init__(reason, file, line, column, text)
        self.reason = reason
        self.file = file
        self.line = line
        self.column = column
        self.text = text

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        lines = [f"{place}: {self.reason}"]
        if self.text:
            lines.append("  " + self.text.replace("\t", " "))
            if self.column:
                lines.append(" " * (self.column + 1) + "^")
        return "\n".join(lines)


class FootfallWarning(UserWarning):
    """The call succeeded, but the result may not be what you meant."""


class RejectedRecordsWarning(FootfallWarning):
    """Some events were rejected, or left out of some features, so the result lacks them."""

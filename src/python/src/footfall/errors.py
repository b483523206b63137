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

"""The HTTP protocol without I/O, which the blocking and the asyncio client share.

A read is a `Plan`: a generator that yields calls, is sent the JSON of each answer, and returns the
result. `Endpoint.conduct` turns its calls into requests, and a client has only to send those.
"""

import math
import os
import re
import ssl
import time
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

import httpx

from footfall import errors
from footfall._types import parse_json

T = TypeVar("T")
Token = str | Callable[[], str]
Outcome = httpx.Response | httpx.RequestError

# The server closes a connection after 30 idle seconds.
LIMITS = httpx.Limits(max_connections=100, max_keepalive_connections=20, keepalive_expiry=20)

_LONGEST_SERVER_TIMEOUT_MS = 1_000_000
_BROKEN_CONNECTION = (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError)
_ERRORS = {
    401: errors.AuthenticationError,
    403: errors.PermissionDeniedError,
    404: errors.NotFoundError,
}


@dataclass(frozen=True)
class Call:
    """A GET, or a POST if it has a body. `expects` is a field that every right answer has."""

    path: str
    expects: str
    parameters: Mapping[str, str | list[str] | None] = field(default_factory=dict)
    body: bytes | None = None
    timed: bool = True


Plan = Generator[Call, Any, T]


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        """Returns the seconds left, and raises if there are none."""
        left = self._end - time.monotonic()
        if left <= 0:
            raise self.missed()
        return left

    def missed(self) -> errors.DeadlineExceededError:
        return errors.DeadlineExceededError(
            f"The call did not finish within its timeout of {self._seconds:g} s."
        )


class Endpoint:
    """A server's address, and how to speak to it."""

    def __init__(
        self,
        url: str,
        token: Token | None,
        timeout: float,
        ca_file: str | os.PathLike[str] | None,
        ssl_context: ssl.SSLContext | None,
    ) -> None:
        self.url = _checked_url(url)
        self.tls = _tls(ca_file, ssl_context)
        self._timeout = _checked_timeout(timeout)
        self._token = token if token is None or callable(token) else _checked_token(token)

    def deadline(self, timeout: float | None) -> Deadline:
        return Deadline(self._timeout if timeout is None else _checked_timeout(timeout))

    def conduct(self, plan: Plan[T], deadline: Deadline) -> Generator[httpx.Request, Outcome, T]:
        """Yields the plan's requests, and is sent the outcome of each."""
        try:
            call = next(plan)
            while True:
                try:
                    answer = yield from self._exchange(call, deadline)
                except errors.InvalidArgumentError as refusal:
                    call = plan.throw(refusal)
                else:
                    call = plan.send(answer)
        except StopIteration as done:
            result: T = done.value
            return result

    def _exchange(self, call: Call, deadline: Deadline) -> Generator[httpx.Request, Outcome, Any]:
        token = _checked_token(self._token()) if callable(self._token) else self._token
        outcome = yield self._request(call, token, deadline)
        if isinstance(outcome, _BROKEN_CONNECTION):
            # The server may have closed an idle connection just as it was used.
            outcome = yield self._request(call, token, deadline)
        if isinstance(outcome, httpx.TimeoutException):
            raise deadline.missed()
        if isinstance(outcome, httpx.RequestError):
            reason = _without(token, str(outcome) or type(outcome).__name__)
            if "CERTIFICATE_VERIFY_FAILED" in reason:
                reason += ". If your own authority signed the certificate, give its ca_file"
            raise errors.UnavailableError(f"Cannot reach {self.url}: {reason.rstrip('.')}.")
        try:
            answer = parse_json(outcome.content)
        except ValueError:
            answer = None
        if outcome.status_code == 200 and isinstance(answer, dict) and call.expects in answer:
            return answer
        if outcome.status_code == 503:
            deadline.left()
        raise self._error(outcome, answer if isinstance(answer, dict) else {}, token)

    def _request(self, call: Call, token: str | None, deadline: Deadline) -> httpx.Request:
        left = deadline.left()
        parameters = {name: value for name, value in call.parameters.items() if value is not None}
        if call.timed:
            parameters["timeout_ms"] = str(min(math.ceil(left * 1000), _LONGEST_SERVER_TIMEOUT_MS))
        headers = {} if call.body is None else {"Content-Type": "application/json"}
        if token is not None:
            headers["Authorization"] = f"Bearer {token}"
        try:
            query = urlencode(parameters, doseq=True, quote_via=quote)
            return httpx.Request(
                "GET" if call.body is None else "POST",
                f"{self.url}{quote(call.path)}?{query}",
                headers=headers,
                content=call.body,
                extensions={"timeout": httpx.Timeout(left).as_dict()},
            )
        except (httpx.InvalidURL, UnicodeEncodeError) as cause:
            raise errors.InvalidArgumentError(f"An argument cannot be sent: {cause}") from None

    def _error(
        self, response: httpx.Response, answer: Mapping[str, Any], token: str | None
    ) -> errors.FootfallError:
        status = response.status_code
        message = answer.get("error")
        if not isinstance(message, str):
            message = f"{self.url} answered with status {status}, and not as `footfall serve` does."
        message = _without(token, message)
        if status in (400, 413, 414, 431):
            kind = errors.TooLargeError if status == 413 else errors.InvalidArgumentError
            return kind(message, answer.get("row"), answer.get("column"))
        if status in (408, 429, 502, 503, 504):
            wait = response.headers.get("Retry-After", "")
            return errors.UnavailableError(message, float(wait) if wait.isdecimal() else None)
        return _ERRORS.get(status, errors.ServerError)(message)


def _without(token: str | None, text: str) -> str:
    """A proxy may quote the request."""
    return text.replace(token, "<token>") if token else text


def _checked_url(url: str) -> str:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or re.search("[?#@]", url):
        # The URL is not quoted, because it may hold a password.
        raise errors.InvalidArgumentError(
            "The URL must be as in http://localhost:8080, with no user, password or query."
        )
    return url.rstrip("/")


def _checked_token(token: object) -> str:
    if not isinstance(token, str) or not re.fullmatch(r"[!-~]+", token.strip()):
        raise errors.InvalidArgumentError("The token must be ASCII text with no spaces.")
    return token.strip()


def _checked_timeout(seconds: float) -> float:
    if not isinstance(seconds, int | float) or not 0 < seconds <= 86_400:
        raise errors.InvalidArgumentError(
            f"The timeout must be a number of seconds above 0 and up to a day, not {seconds!r}."
        )
    return seconds


def _tls(ca_file: str | os.PathLike[str] | None, context: ssl.SSLContext | None) -> ssl.SSLContext:
    if context is not None:
        if ca_file is not None:
            raise errors.InvalidArgumentError("Give ca_file or ssl_context, but not both.")
        return context
    try:
        return ssl.create_default_context(cafile=ca_file) if ca_file else httpx.create_ssl_context()
    except OSError as cause:
        raise errors.InvalidArgumentError(
            f"Cannot read PEM certificates from {ca_file or 'SSL_CERT_FILE'}: {cause}"
        ) from None

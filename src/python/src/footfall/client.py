"""The blocking client."""

import contextvars
import os
import ssl
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from datetime import date
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import httpx

from footfall import _reads
from footfall._http import LIMITS, Deadline, Endpoint, Outcome, Plan, Token
from footfall._reads import Names, Paging
from footfall.catalogue import RequestView, View
from footfall.records import Event, KeyedRow, Profile
from footfall.results import Answer, Events, KeyedRows, Profiles

if TYPE_CHECKING:
    import pyarrow as pa

T = TypeVar("T")
Page = TypeVar("Page", bound=Iterable[Any])


class Pages(Generic[T, Page]):
    """Rows that are read when you iterate over them, with a timeout for each page."""

    def __init__(self, paging: Paging[Page], run: Callable[[Plan[Any]], Any]) -> None:
        self._paging = paging
        self._run = run

    def __iter__(self) -> Iterator[T]:
        for page in self.pages():
            yield from page

    def pages(self) -> Iterator[Page]:
        """Reads a page at a time. A page may be empty, even if more follow."""
        rest: Paging[Page] | None = self._paging
        while rest is not None:
            page, rest = self._run(rest.first())
            yield page

    def all(self) -> Page:
        """Reads all the pages within one timeout, and returns them as one."""
        everything: Page = self._run(self._paging.all())
        return everything


class Client:
    """Reads from `footfall serve`. Create one for the process: threads and forks may share it.

    Args:
        url: The server's address, such as "http://localhost:8080".
        token: A bearer token, or a function that returns the current one.
        timeout: The seconds that a whole call may take, unless it is given its own.
        ca_file: A PEM file of the authorities to trust, instead of the public ones.
        ssl_context: Replaces all TLS settings, as for a proxy that wants a client certificate.
    """

    def __init__(
        self,
        url: str,
        *,
        token: Token | None = None,
        timeout: float = 10,
        ca_file: str | os.PathLike[str] | None = None,
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        self._endpoint = Endpoint(url, token, timeout, ca_file, ssl_context)
        self._connect()

    def profile(
        self,
        key: object,
        *,
        view: str | None = None,
        features: Names | None = None,
        timeout: float | None = None,
    ) -> Profile:
        """Reads one key. A key with no row gets each feature's value over no events.

        Args:
            key: A value, or for several key columns a tuple or a dict.
            view: By default the only view, or else user_profile.
            features: Their qualifiers, with or without the prefix. By default all.
            timeout: The seconds that the call may take.
        """
        return self.profiles([key], view=view, features=features, timeout=timeout)[0]

    def profiles(
        self,
        keys: "Iterable[object] | pa.Table",
        *,
        view: str | None = None,
        features: Names | None = None,
        timeout: float | None = None,
    ) -> Profiles:
        """Reads any number of keys, and returns a profile for each in the same order.

        `keys` may also be a Series, or a data frame or Arrow table that has the key columns.
        """
        return self._run(_reads.profiles(keys, view, features), timeout)

    def profiles_starting_with(
        self,
        prefix: object,
        *,
        view: str | None = None,
        features: Names | None = None,
        limit: int | None = None,
        page_size: int = 1000,
        timeout: float | None = None,
    ) -> Pages[Profile, Profiles]:
        """Lists the rows whose first key columns are `prefix`, which is a value or a tuple."""
        paging = _reads.profiles_starting_with(prefix, view, features, limit, page_size)
        return Pages(paging, lambda plan: self._run(plan, timeout))

    def events(
        self,
        user: object,
        *,
        since: date | str | None = None,
        before: date | str | None = None,
        types: Names = (),
        tables: Names = (),
        undeclared: bool = False,
        limit: int | None = None,
        page_size: int = 100,
        timeout: float | None = None,
    ) -> Pages[Event, Events]:
        """Lists a user's stored events, newest first.

        Args:
            since: The earliest time. A time with no zone is in UTC.
            before: The time before which the events must be.
            types: The event types to read. By default all.
            tables: The event tables to read. By default all.
            undeclared: Whether to read the fields that no column declares, too.
            limit: The most events to read in all.
            page_size: The most events to read in one request, up to 1,000.
        """
        paging = _reads.events(user, since, before, types, tables, undeclared, limit, page_size)
        return Pages(paging, lambda plan: self._run(plan, timeout))

    def keyed_row(
        self, table: str, key: object, *, timeout: float | None = None
    ) -> KeyedRow | None:
        """Reads the current row of one key of a keyed table, or None if it has none."""
        return self.keyed_rows(table, [key], timeout=timeout)[0]

    def keyed_rows(
        self, table: str, keys: "Iterable[object] | pa.Table", *, timeout: float | None = None
    ) -> KeyedRows:
        """Reads any number of keys of a keyed table. `keys` is as for `profiles`."""
        return self._run(_reads.keyed_rows(table, keys), timeout)

    def request(
        self,
        view: str,
        rows: "Iterable[object] | pa.Table | None" = None,
        *,
        context: Mapping[str, object] | None = None,
        ignore_unknown: bool = False,
        timeout: float | None = None,
    ) -> Answer:
        """Computes a request view for any number of rows.

        Args:
            rows: Dicts, a data frame or an Arrow table. By default one row, of the context alone.
            context: The columns that all rows have in common.
            ignore_unknown: Whether to skip the columns that the view does not take.
        """
        return self._run(_reads.request(view, rows, context, ignore_unknown), timeout)

    def views(self, *, definitions: bool = False, timeout: float | None = None) -> dict[str, View]:
        """Lists the stored views and their features. `definitions` adds their SQL, and is slow."""
        return self._run(_reads.views(definitions), timeout)

    def request_views(self, *, timeout: float | None = None) -> dict[str, RequestView]:
        """Lists the request views that the server has loaded."""
        return self._run(_reads.request_views(), timeout)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({self._endpoint.url!r})"

    def _connect(self) -> None:
        self._http = httpx.Client(verify=self._endpoint.tls, limits=LIMITS)
        self._process = os.getpid()

    def _run(self, plan: Plan[T], timeout: float | None) -> T:
        if self._process != os.getpid():
            # Two processes on one connection would read each other's answers.
            self._connect()
        deadline = self._endpoint.deadline(timeout)
        requests = self._endpoint.conduct(plan, deadline)
        try:
            request = next(requests)
            while True:
                request = requests.send(self._send(request, deadline))
        except StopIteration as done:
            result: T = done.value
            return result

    def _send(self, request: httpx.Request, deadline: Deadline) -> Outcome:
        """Waits for another thread, because httpx limits each step and not their sum, nor DNS."""
        outcome: Future[Outcome] = Future()

        def send() -> None:
            try:
                outcome.set_result(self._http.send(request))
            except httpx.RequestError as failure:
                outcome.set_result(failure)
            except BaseException as failure:
                outcome.set_exception(failure)

        threading.Thread(target=contextvars.copy_context().run, args=[send], daemon=True).start()
        if not wait([outcome], deadline.left()).done:
            raise deadline.missed()
        return outcome.result()

"""The asyncio client."""

import asyncio
import os
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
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


class AsyncPages(Generic[T, Page]):
    """Like `Pages`, for `async for`."""

    def __init__(self, paging: Paging[Page], run: Callable[[Plan[Any]], Awaitable[Any]]) -> None:
        self._paging = paging
        self._run = run

    async def __aiter__(self) -> AsyncIterator[T]:
        async for page in self.pages():
            for row in page:
                yield row

    async def pages(self) -> AsyncIterator[Page]:
        """Reads a page at a time. A page may be empty, even if more follow."""
        rest: Paging[Page] | None = self._paging
        while rest is not None:
            page, rest = await self._run(rest.first())
            yield page

    async def all(self) -> Page:
        """Reads all the pages within one timeout, and returns them as one."""
        everything: Page = await self._run(self._paging.all())
        return everything


class AsyncClient:
    """Like `Client`, for asyncio. Create one for each event loop: its tasks may share it."""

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
        self._http = httpx.AsyncClient(verify=self._endpoint.tls, limits=LIMITS)

    async def profile(
        self,
        key: object,
        *,
        view: str | None = None,
        features: Names | None = None,
        timeout: float | None = None,
    ) -> Profile:
        """Reads one key, as `Client.profile` does."""
        return (await self.profiles([key], view=view, features=features, timeout=timeout))[0]

    async def profiles(
        self,
        keys: "Iterable[object] | pa.Table",
        *,
        view: str | None = None,
        features: Names | None = None,
        timeout: float | None = None,
    ) -> Profiles:
        """Reads any number of keys, as `Client.profiles` does."""
        return await self._run(_reads.profiles(keys, view, features), timeout)

    def profiles_starting_with(
        self,
        prefix: object,
        *,
        view: str | None = None,
        features: Names | None = None,
        limit: int | None = None,
        page_size: int = 1000,
        timeout: float | None = None,
    ) -> AsyncPages[Profile, Profiles]:
        """Lists the rows whose first key columns are `prefix`, which is a value or a tuple."""
        paging = _reads.profiles_starting_with(prefix, view, features, limit, page_size)
        return AsyncPages(paging, lambda plan: self._run(plan, timeout))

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
    ) -> AsyncPages[Event, Events]:
        """Lists a user's stored events, as `Client.events` does."""
        paging = _reads.events(user, since, before, types, tables, undeclared, limit, page_size)
        return AsyncPages(paging, lambda plan: self._run(plan, timeout))

    async def keyed_row(
        self, table: str, key: object, *, timeout: float | None = None
    ) -> KeyedRow | None:
        """Reads the current row of one key of a keyed table, or None if it has none."""
        return (await self.keyed_rows(table, [key], timeout=timeout))[0]

    async def keyed_rows(
        self, table: str, keys: "Iterable[object] | pa.Table", *, timeout: float | None = None
    ) -> KeyedRows:
        """Reads any number of keys of a keyed table."""
        return await self._run(_reads.keyed_rows(table, keys), timeout)

    async def request(
        self,
        view: str,
        rows: "Iterable[object] | pa.Table | None" = None,
        *,
        context: Mapping[str, object] | None = None,
        ignore_unknown: bool = False,
        timeout: float | None = None,
    ) -> Answer:
        """Computes a request view, as `Client.request` does."""
        return await self._run(_reads.request(view, rows, context, ignore_unknown), timeout)

    async def views(
        self, *, definitions: bool = False, timeout: float | None = None
    ) -> dict[str, View]:
        """Lists the stored views and their features. `definitions` adds their SQL, and is slow."""
        return await self._run(_reads.views(definitions), timeout)

    async def request_views(self, *, timeout: float | None = None) -> dict[str, RequestView]:
        """Lists the request views that the server has loaded."""
        return await self._run(_reads.request_views(), timeout)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *raised: object) -> None:
        await self.aclose()

    def __repr__(self) -> str:
        return f"AsyncClient({self._endpoint.url!r})"

    async def _run(self, plan: Plan[T], timeout: float | None) -> T:
        deadline = self._endpoint.deadline(timeout)
        requests = self._endpoint.conduct(plan, deadline)
        try:
            request = next(requests)
            while True:
                request = requests.send(await self._send(request, deadline))
        except StopIteration as done:
            result: T = done.value
            return result

    async def _send(self, request: httpx.Request, deadline: Deadline) -> Outcome:
        left = deadline.left()
        try:
            return await asyncio.wait_for(self._http.send(request), left)
        except httpx.RequestError as failure:
            return failure
        except asyncio.TimeoutError:
            raise deadline.missed() from None

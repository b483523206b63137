"""The online store, which reads from `footfall serve`."""

import asyncio
from pathlib import Path
from typing import Any, Literal, NoReturn

from feast import FeatureView, RepoConfig
from feast.infra.online_stores.online_store import OnlineStore
from feast.infra.supported_async_methods import SupportedAsyncMethods
from feast.protos.feast.types.EntityKey_pb2 import EntityKey
from feast.repo_config import FeastConfigBaseModel
from pydantic import PositiveFloat, SecretStr

from footfall.async_client import AsyncClient
from footfall.client import Client
from footfall.errors import FootfallError
from footfall.feast._read import Read, Row


class FootfallOnlineStoreConfig(FeastConfigBaseModel):
    """The `online_store` section of feature_store.yaml."""

    type: Literal["footfall.feast.FootfallOnlineStore"] = "footfall.feast.FootfallOnlineStore"
    url: str = "http://localhost:8080"
    token: SecretStr | None = None
    ca_file: Path | None = None
    """A PEM file of the authorities to trust. A relative path starts at the repository."""
    timeout: PositiveFloat = 10
    """The seconds that the read of one view may take."""
    accept: list[Literal["stale", "incomplete"]] = []
    """Values with these statuses are given to Feast, which cannot tell them from good ones."""


def refuse_writes() -> NoReturn:
    raise FootfallError(
        "Feast can only read Footfall's views. The job keeps them up to date, so there is nothing"
        " to materialize or push. To load other columns, use `footfall import`."
    )


class FootfallOnlineStore(OnlineStore):
    """Reads Footfall's views for Feast. It never changes them."""

    def __init__(self) -> None:
        self._client: Client | None = None
        self._async_clients: dict[asyncio.AbstractEventLoop, AsyncClient] = {}

    @property
    def async_supported(self) -> SupportedAsyncMethods:
        return SupportedAsyncMethods(read=True)

    def online_read(
        self,
        config: RepoConfig,
        table: FeatureView,
        entity_keys: list[EntityKey],
        requested_features: list[str] | None = None,
    ) -> list[Row]:
        client = self._client = self._client or Client(**_connection(config))
        read = Read(table, entity_keys, requested_features, config.online_store.accept)
        return read.rows(client.profiles(read.keys, view=read.view, features=read.qualifiers))

    async def online_read_async(
        self,
        config: RepoConfig,
        table: FeatureView,
        entity_keys: list[EntityKey],
        requested_features: list[str] | None = None,
    ) -> list[Row]:
        client = self._async_client(config)
        read = Read(table, entity_keys, requested_features, config.online_store.accept)
        return read.rows(await client.profiles(read.keys, view=read.view, features=read.qualifiers))

    def online_write_batch(
        self, config: RepoConfig, table: FeatureView, data: Any, progress: Any
    ) -> None:
        refuse_writes()

    async def online_write_batch_async(
        self, config: RepoConfig, table: FeatureView, data: Any, progress: Any
    ) -> None:
        refuse_writes()

    def update(self, *arguments: Any, **named: Any) -> None:
        """Does nothing, because pipelines create and change their own tables."""

    def teardown(self, *arguments: Any, **named: Any) -> None:
        """Does nothing, because the tables are not Feast's to drop."""

    async def close(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            client.close()
        if async_client := self._async_clients.pop(asyncio.get_running_loop(), None):
            await async_client.aclose()

    def _async_client(self, config: RepoConfig) -> AsyncClient:
        """A connection belongs to the loop that made it, and each `asyncio.run` has a new loop."""
        loop = asyncio.get_running_loop()
        if loop not in self._async_clients:
            for ended in [it for it in list(self._async_clients) if it.is_closed()]:
                self._async_clients.pop(ended, None)
            self._async_clients[loop] = AsyncClient(**_connection(config))
        return self._async_clients[loop]


def _connection(config: RepoConfig) -> dict[str, Any]:
    store: FootfallOnlineStoreConfig = config.online_store
    return {
        "url": store.url,
        "token": None if store.token is None else store.token.get_secret_value(),
        "timeout": store.timeout,
        "ca_file": store.ca_file and Path(config.repo_path or ".", store.ca_file),
    }

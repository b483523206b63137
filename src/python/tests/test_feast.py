"""The real Feast SDK and server, with the repository that `footfall feast` writes."""

import asyncio
import json
import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any

import httpx
import pandas as pd
import pytest
import shop
from feast import Entity, FeatureStore, FeatureView, Field, FileSource
from feast.errors import FeastError, FeastPermissionError
from feast.types import Bool, String
from feast_repository import BIG, FULL, in_seconds, open_store, plug_in, read, read_all, typed
from stack import ALL, PATIENCE, RANKING, Deployment, until

from footfall import Client, FootfallError, errors

FEAST = [sys.executable, "-c", "from feast.cli.cli import cli; cli()"]
PURCHASES = ("user_profile:orders", "user_profile:spend", "user_profile:mean_price")


@pytest.fixture(scope="module")
def repository(
    deployment: Deployment, client: Client, tmp_path_factory: pytest.TempPathFactory
) -> Path:
    folder = tmp_path_factory.mktemp("feast")
    deployment.footfall("feast", "--sql", deployment.sql, "--output", folder)
    subprocess.run([*FEAST, "apply"], cwd=folder, check=True, timeout=PATIENCE)
    until(lambda: client.profile("7", view="odd.shapes")["n"])
    return folder


@pytest.fixture(scope="module")
def store(repository: Path, url: str) -> FeatureStore:
    return plug_in(repository, url)


@pytest.fixture(scope="module")
def remote(repository: Path, url: str) -> FeatureStore:
    return open_store(repository, online_store={"type": "remote", "path": url})


@pytest.mark.parametrize("view", FULL)
def test_every_type_arrives_through_the_plug_in(store: FeatureStore, view: str) -> None:
    assert typed(read_all(store, view, "full")) == typed(FULL[view])


@pytest.mark.parametrize("view", FULL)
def test_every_type_arrives_through_the_route(remote: FeatureStore, view: str) -> None:
    expected = {
        name: None if name in ("gappy", "none_left") else in_seconds(value)
        for name, value in FULL[view].items()
    }

    assert typed(read_all(remote, view, "full")) == typed(expected)


def test_nulls_arrive_as_none(store: FeatureStore, remote: FeatureStore) -> None:
    for feast in (store, remote):
        for user in ("empty", "nobody"):
            assert read_all(feast, "every_type", user) == dict.fromkeys(FULL["every_type"])


def test_a_key_with_no_row_has_the_defaults(store: FeatureStore, remote: FeatureStore) -> None:
    for feast in (store, remote):
        defaults = read_all(feast, "user_profile", "nobody")
        assert defaults == {"orders": 0, "spend": None, "mean_price": None}


def test_the_values_equal_those_of_get(
    deployment: Deployment, store: FeatureStore, remote: FeatureStore
) -> None:
    users = ["7", "8", *shop.ODD_USERS]
    rows = [json.loads(line) for line in deployment.footfall("get", *users, "--json").splitlines()]
    expected = {"user_id": users} | {
        name: [row[f"stat:{name}"] for row in rows] for name in ("orders", "spend", "mean_price")
    }

    assert [values[:2] for values in expected.values()][1:] == [[2, 0], [40.0, None], [20.0, None]]
    for feast in (store, remote):
        assert typed(read(feast, *PURCHASES, user_id=users)) == typed(expected)


def test_a_composite_key_goes_by_its_names(store: FeatureStore) -> None:
    features = ("by_product:touches", "user_profile:orders")

    answer = read(store, *features, product_id=[32, 31, 7, 31], user_id=["7", "7", "31", "7"])

    assert (answer["touches"], answer["orders"]) == ([1, 2, 0, 2], [2, 2, 0, 2])
    with pytest.raises(errors.InvalidArgumentError, match=r"is \(user_id, product_id\)"):
        read(store, "by_product:touches", product_id=[31])


def test_keys_of_every_type_keep_their_digits(store: FeatureStore) -> None:
    key = {
        "moment": datetime(2024, 3, 10, 0, 0, 0, 500_000, timezone.utc),
        "wall": "2024-02-29T23:59:59.123456789",
        "born": date(1969, 7, 20),
        "exact": Decimal("12345678901234567890.123456789012345678"),
        "flag": True,
    }

    answer = store.get_online_features(
        ["typed_keys:n"], [key | {"big": BIG}, key | {"big": BIG - 1}]
    )

    assert answer.to_dict()["n"] == [1, 0]


def test_the_remote_store_is_refused_a_composite_key(remote: FeatureStore) -> None:
    with pytest.raises(FeastError, match="use footfall.feast.FootfallOnlineStore"):
        read(remote, "by_product:touches", user_id=["7"], product_id=[31])


def test_a_big_batch_is_read_on_any_event_loop(store: FeatureStore) -> None:
    entities = {"user_id": ["browser"] * 2500, "product_id": list(range(2500))}

    for _ in range(2):
        answer = asyncio.run(store.get_online_features_async(["by_product:touches"], entities))
        assert answer.to_dict()["touches"] == [0] * 1000 + [1] * shop.BROWSED + [0] * 1250


def test_a_declared_type_must_hold_the_feature(repository: Path, url: str) -> None:
    user = Entity(name="user_id", value_type=String.to_value_type())
    fields = [Field(name=name, dtype=String) for name in ("user_id", "exact", "wall", "ids")]
    view = FeatureView(
        name="every_type",
        entities=[user],
        schema=[*fields, Field(name="big", dtype=Bool)],
        source=FileSource(path="unused.parquet", timestamp_field="at"),
    )
    online = {"type": "footfall.feast.FootfallOnlineStore", "url": url, "timeout": 60}
    edited = open_store(repository, registry="data/edited.db", online_store=online)
    edited.apply([user, view])

    assert read(
        edited, "every_type:exact", "every_type:wall", "every_type:ids", user_id=["full"]
    ) == {
        "user_id": ["full"],
        "exact": ["12345678901234567890.123456789012345678"],
        "wall": ["2024-02-29T23:59:59.123456789"],
        "ids": [f"[{BIG},null]"],
    }
    with pytest.raises(errors.InvalidArgumentError, match="is BIGINT, and Feast has it as Bool"):
        read(edited, "every_type:big", user_id=["full"])


def test_stale_values_reach_feast_only_if_accepted(
    repository: Path, secured: str, certificate: Path, caplog: pytest.LogCaptureFixture
) -> None:
    shutil.copy(certificate, repository / "ca.pem")
    strict = plug_in(repository, secured, token=ALL, ca_file="ca.pem")
    lenient = plug_in(repository, secured, token=ALL, ca_file="ca.pem", accept=["stale"])

    assert read(strict, "user_profile:orders", user_id=["7"])["orders"] == [None]
    assert "'stat:orders' of user_profile, which is stale" in caplog.text
    assert read(lenient, "user_profile:orders", user_id=["7"])["orders"] == [2]
    assert ALL not in repr(strict.config.online_store)


def test_the_remote_store_sends_a_token(repository: Path, secured: str, certificate: Path) -> None:
    def read_with(token: str) -> list[Any]:
        feast = open_store(
            repository,
            online_store={"type": "remote", "path": secured, "cert": str(certificate)},
            auth={"type": "kubernetes", "user_token": token},
        )
        return read(feast, "user_profile:orders", user_id=["7"])["orders"]

    assert read_with(ALL) == [None]  # To this server, the pipeline is stale.
    with pytest.raises(FeastPermissionError, match="only these views: by_product"):
        read_with(RANKING)


def test_feast_changes_nothing(repository: Path, url: str, client: Client, tmp_path: Path) -> None:
    feast = plug_in(shutil.copytree(repository, tmp_path / "copy"), url)
    row = {"user_id": "7", "product_id": 31, "touches": 9, "event_timestamp": shop.START}

    with pytest.raises(FootfallError, match="can only read"):
        feast.write_to_online_store("by_product", pd.DataFrame([row]))
    with pytest.raises(FootfallError, match="nothing to materialize"):
        feast.materialize_incremental(datetime.now(timezone.utc))
    feast.teardown()

    assert client.profile((7, 31), view="by_product")["touches"] == 2


@contextmanager
def feasts_server(repository: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listens() -> bool:
        assert server.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    line = [*FEAST, "serve", "--host=127.0.0.1", f"--port={port}"]
    # Gunicorn puts a control socket in the home folder.
    environment = os.environ | {"HOME": str(repository), "XDG_RUNTIME_DIR": str(repository)}
    with subprocess.Popen(line, cwd=repository, env=environment) as server:
        try:
            until(listens)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def ask(url: str, body: dict[str, Any]) -> tuple[int, Any]:
    response = httpx.post(f"{url}/get-online-features", json=body, timeout=PATIENCE)
    # Feast's SQLite store keeps whole seconds of an event's time.
    answer = json.loads(re.sub(r'\.\d{3}Z"', 'Z"', response.text))
    if response.is_error:
        return response.status_code, json.loads(answer) | {"message": ""}
    names = answer["metadata"].pop("feature_names")
    # The keys come first. Feast keeps a view's features in a set, so their order is by chance.
    keys = [name for name in names if name in body["entities"]]
    answer["results"] = dict(zip(names, answer["results"], strict=True))
    return response.status_code, typed(answer | {"first": names[: len(keys)]})


def test_the_route_answers_as_feasts_server_does(
    repository: Path, url: str, client: Client, tmp_path: Path
) -> None:
    # Feast's server cannot send a map.
    sent = {name: it for name, it in FULL["every_type"].items() if not isinstance(it, dict)}
    rows: list[tuple[str, dict[str, Any], dict[str, Any]]] = [
        ("every_type", {"user_id": "full"}, sent | {"ids": [0]}),
        ("user_profile", {"user_id": "7"}, {"orders": 2, "spend": 40.0, "mean_price": 20.0}),
        ("by_product", {"user_id": "7", "product_id": 31}, {"touches": 2}),
        ("by_product", {"user_id": "7", "product_id": 32}, {"touches": 1}),
    ]
    shutil.copy(repository / "footfall_views.py", tmp_path)
    (tmp_path / "feature_store.yaml").write_text(
        "project: footfall\nprovider: local\nregistry: registry.db\n"
        "entity_key_serialization_version: 3\nonline_store: {type: sqlite, path: online.db}\n"
    )
    feast = FeatureStore(str(tmp_path))
    defined = runpy.run_path(str(tmp_path / "footfall_views.py"))
    names = ["user_id_entity", "product_id_entity", "by_product_service"]
    feast.apply([defined[name] for name in names + list({f"{row[0]}_view" for row in rows})])
    for view, key, values in rows:
        at = client.profile(key, view=view).as_of
        maps = {"rates": None, "parcel": None} if view == "every_type" else {}
        frame = pd.DataFrame([key | values | maps | {"event_timestamp": at}])
        feast.write_to_online_store(view, frame)

    pairs = {"product_id": ["32", 31, 32], "unused": [0, 0, 0], "user_id": [7, "7", 7]}
    bodies = [
        {
            "features": [f"every_type:{name}" for name in sent if name != "ids"],
            "entities": {"user_id": ["full", "nobody", "full"]},
        },
        {"features": ["by_product:touches", *PURCHASES], "entities": pairs},
        {"feature_service": "by_product", "entities": pairs, "full_feature_names": True},
        {"features": ["none:x"], "entities": pairs},
    ]
    with feasts_server(tmp_path) as theirs:
        for body in bodies:
            assert ask(url, body) == ask(theirs, body)

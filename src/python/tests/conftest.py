"""The pipeline and the server that the tests share.

They run on the local stack in FOOTFALL_HOME, with the distribution in FOOTFALL_DISTRIBUTION.
"""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
import shop
from stack import ALL, RANKING, Deployment, until

from footfall import Client, Status


@pytest.fixture(scope="session")
def deployment(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Deployment]:
    """The running pipeline of shop.sql, which has been sent the records of shop.py."""
    definitions = Path(__file__).with_name("shop.sql").read_text(encoding="utf-8")
    deployed = Deployment(tmp_path_factory.mktemp("shop"), definitions)
    deployed.send(shop.RECORDS)
    with deployed.running():
        yield deployed


def _has_everything(client: Client) -> bool:
    """Each table and each view is written by itself, so none can speak for the others."""
    touched = {(it["user_id"], it["product_id"]) for it in shop.RECORDS["behavior"]}
    users = {it["user_id"] for rows in shop.RECORDS.values() for it in rows if "user_id" in it}
    products = [it["product_id"] for it in shop.RECORDS["products"]]
    events = sum(len(rows) for table, rows in shop.RECORDS.items() if table != "products")
    profiles = [
        *client.profiles({user for user, _ in touched}),
        *client.profiles(["full", "empty", "7"], view="every_type"),
        *client.profiles(["meter"], view="peaks"),
    ]
    touches = sum(it["touches"] for it in client.profiles(touched, view="by_product"))
    return (
        all({*it.statuses.values()} <= {Status.PRESENT, Status.NULL} for it in profiles)
        and client.profile("7")["orders"] == 2
        and touches == len(shop.RECORDS["behavior"])
        and any(client.profiles_starting_with(2**53 + 1, view="typed_keys"))
        and all(client.keyed_rows("products", products))
        and sum(len(client.events(user).all()) for user in users) == events
        and bool(client.request_views())
    )


@pytest.fixture(scope="session")
def url(deployment: Deployment) -> Iterator[str]:
    """The address of a server with no tokens, once it has every record's results."""
    with deployment.serving() as address, Client(address, timeout=60) as client:
        until(lambda: _has_everything(client))
        yield address


@pytest.fixture(scope="session")
def client(url: str) -> Iterator[Client]:
    with Client(url, timeout=60) as shared:
        yield shared


@pytest.fixture(scope="session")
def certificate(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("tls")
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        " -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "tls.crt"


@pytest.fixture(scope="session")
def secured(deployment: Deployment, url: str, certificate: Path) -> Iterator[str]:
    """The address of a server with TLS and tokens, to which the pipeline always looks stale."""
    tokens = certificate.with_name("tokens.json")
    grants = [{"token": ALL, "views": "*"}, {"token": RANKING, "views": ["by_product"]}]
    tokens.write_text(json.dumps({"tokens": grants}))
    tls = (f"--tls-cert={certificate}", f"--tls-key={certificate.with_suffix('.key')}")
    with deployment.serving(f"--tokens={tokens}", *tls, stale_after="1ms") as address:
        yield address.replace("localhost", "127.0.0.1")

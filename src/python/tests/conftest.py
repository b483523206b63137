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


@pytest.fixture(scope="session")
def url(deployment: Deployment) -> Iterator[str]:
    """The address of a server with no tokens, once it has every record's results."""
    with deployment.serving() as address, Client(address, timeout=60) as client:
        # A status is PRESENT only once a checkpoint has confirmed the writes before it.
        until(lambda: client.profile(shop.ODD_USERS[-1]).status("orders") is Status.PRESENT)
        until(lambda: client.profile("7")["orders"] == 2)
        until(lambda: len(client.events("browser").all()) == shop.BROWSED)
        until(lambda: client.request_views())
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

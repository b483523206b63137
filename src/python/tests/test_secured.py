"""A server with TLS and tokens, to which the pipeline always looks stale."""

import asyncio
import json
import ssl
import subprocess
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from stack import Deployment, until

from footfall import AsyncClient, Client, InputStatus, Status, errors

ALL, RANKING = "the-secret-of-operators", "the-secret-of-the-ranker"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("tls")
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        " -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "tls.crt"


@pytest.fixture(scope="module")
def secured(deployment: Deployment, url: str, certificate: Path) -> Iterator[str]:
    tokens = certificate.with_name("tokens.json")
    grants = [{"token": ALL, "views": "*"}, {"token": RANKING, "views": ["by_product"]}]
    tokens.write_text(json.dumps({"tokens": grants}))
    tls = (f"--tls-cert={certificate}", f"--tls-key={certificate.with_suffix('.key')}")
    with deployment.serving(f"--tokens={tokens}", *tls, stale_after="1ms") as address:
        yield address.replace("localhost", "127.0.0.1")


def test_stale_values_say_so(secured: str, certificate: Path) -> None:
    with Client(secured, token=ALL + "\n", ca_file=certificate, timeout=60) as client:
        until(client.request_views)
        profile = client.profile(7)
        answer = client.request("line_risk", [{"user_id": 7, "price": 50}])

    assert (profile["orders"], profile.status("orders")) == (2, Status.STALE)
    assert not answer.reliable
    assert answer[0].inputs == [InputStatus("user_profile", "stat:mean_price", Status.STALE)]


def test_a_token_is_asked_for_on_each_call(secured: str, certificate: Path) -> None:
    tokens = iter([ALL, RANKING])
    context = ssl.create_default_context(cafile=certificate)

    async def read() -> None:
        async with AsyncClient(
            secured, token=lambda: next(tokens), ssl_context=context, timeout=60
        ) as client:
            assert "user_profile" in await client.views()
            assert list(await client.views()) == ["by_product"]

    asyncio.run(read())


@pytest.mark.parametrize(
    ("token", "error"),
    [
        (None, errors.AuthenticationError),
        ("the-secret-of-nobody", errors.AuthenticationError),
        (RANKING, errors.PermissionDeniedError),
        (lambda: "the-secret\nof-two-lines", errors.InvalidArgumentError),
    ],
)
def test_a_refusal_never_shows_the_token(
    secured: str, certificate: Path, token: Any, error: type[Exception]
) -> None:
    with Client(secured, token=token, ca_file=certificate, timeout=60) as client:
        with pytest.raises(error) as refusal:
            client.profile(7, view="user_profile")

    assert "the-secret" not in repr(client) + "".join(traceback.format_exception(refusal.value))


def test_an_unknown_authority_or_another_name_is_refused(secured: str, certificate: Path) -> None:
    with Client(secured, token=ALL, timeout=60) as client:
        with pytest.raises(errors.UnavailableError, match="give its ca_file"):
            client.profile(7)
    renamed = secured.replace("127.0.0.1", "localhost")
    with Client(renamed, token=ALL, ca_file=certificate, timeout=60) as client:
        with pytest.raises(errors.UnavailableError, match="Hostname mismatch"):
            client.profile(7)

"""A server with TLS and tokens, to which the pipeline always looks stale."""

import asyncio
import ssl
import traceback
from pathlib import Path
from typing import Any

import pytest
from stack import ALL, RANKING, until

from footfall import AsyncClient, Client, InputStatus, Status, errors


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

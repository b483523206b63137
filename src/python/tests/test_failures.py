"""What both clients do when a server, or a proxy before it, misbehaves. It needs no stack."""

import asyncio
import json
import multiprocessing
import pickle
import socket
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

import pytest

from footfall import AsyncClient, Client, Profiles, errors

Read = Callable[..., Profiles]


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: "Scripted"

    def do_POST(self) -> None:
        self.keys = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["keys"]
        self.server.exchanges.append(self)
        self.server.timeouts.append(int(parse_qs(urlsplit(self.path).query)["timeout_ms"][0]))
        try:
            self.server.script(self, len(self.server.exchanges))
        except ConnectionError:
            self.close_connection = True

    def reply(self, status: int, body: str, **headers: str) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode())

    def profiles(self, type_: str = "INT", value: object = 1) -> None:
        rows = [{"id": key[0], "stat:n": value} for key in self.keys]
        types = {"id": "STRING", "stat:n": type_}
        self.reply(200, json.dumps({"key": ["id"], "types": types, "profiles": rows}))

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Scripted(ThreadingHTTPServer):
    """Gives `script` each request and its number, from 1."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.exchanges: list[Exchange] = []
        self.timeouts: list[int] = []
        self.ended = threading.Event()
        self.script: Callable[[Exchange, int], None] = lambda it, number: it.profiles()


@pytest.fixture
def server() -> Iterator[Scripted]:
    with Scripted() as scripted:
        threading.Thread(target=scripted.serve_forever, args=[0.01]).start()
        yield scripted
        scripted.ended.set()
        scripted.shutdown()


@pytest.fixture(params=["blocking", "asyncio"])
def read(request: pytest.FixtureRequest) -> Read:
    def blocking(url: str, keys: Any, timeout: float = 60, **options: Any) -> Profiles:
        with Client(url, **options) as client:
            return client.profiles(keys, timeout=timeout)

    async def waiting(url: str, keys: Any, timeout: float = 60, **options: Any) -> Profiles:
        async with AsyncClient(url, **options) as client:
            return await client.profiles(keys, timeout=timeout)

    if request.param == "blocking":
        return blocking
    return lambda *arguments, **options: asyncio.run(waiting(*arguments, **options))


@pytest.mark.parametrize("start", [b"X-Slow: ", b"Content-Length: 3000\r\n\r\n"])
def test_an_answer_that_trickles_in_misses_the_deadline(
    server: Scripted, read: Read, start: bytes
) -> None:
    finished = threading.Event()

    def trickle(exchange: Exchange, number: int) -> None:
        exchange.close_connection = True
        exchange.wfile.write(b"HTTP/1.1 200 OK\r\n" + start)
        for _ in range(3000):
            if server.ended.wait(0.02):
                return
            exchange.wfile.write(b"x")
        finished.set()

    server.script = trickle
    with pytest.raises(errors.DeadlineExceededError, match=r"timeout of 0\.3 s"):
        read(server.url, [1], timeout=0.3)

    assert not finished.is_set()


def test_the_parts_of_a_batch_share_one_deadline(server: Scripted, read: Read) -> None:
    def slow(exchange: Exchange, number: int) -> None:
        server.ended.wait(0.2)
        exchange.profiles()

    server.script = slow
    read(server.url, range(1001))
    assert server.timeouts[1] <= server.timeouts[0] - 200 <= 59_800
    with pytest.raises(TimeoutError):
        read(server.url, range(3000), timeout=0.5)


def test_a_batch_starts_again_after_an_upgrade(server: Scripted, read: Read) -> None:
    server.script = lambda it, number: it.profiles(*(("INT", 1) if number < 3 else ("STRING", "a")))

    rows = read(server.url, range(2500))

    assert [tuple(row.values()) for row in rows] == [(str(key), "a") for key in range(2500)]


def test_a_broken_connection_gets_one_more_try(server: Scripted, read: Read) -> None:
    def hang_up(exchange: Exchange, number: int) -> None:
        exchange.close_connection = True
        if number == 2:
            exchange.profiles()

    server.script = hang_up
    assert read(server.url, [1])[0]["n"] == 1
    with pytest.raises(errors.UnavailableError, match="Cannot reach"):
        read(server.url, [1])
    assert len(server.exchanges) == 4


def test_a_port_with_no_server_is_unavailable(read: Read) -> None:
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(errors.UnavailableError, match=f"Cannot reach {url}"):
            read(url, [1])


@pytest.mark.parametrize(
    ("status", "body", "error", "message"),
    [
        (500, '{"error": "A cell is damaged."}', errors.ServerError, "^A cell is damaged.$"),
        (401, '{"error": "s3cret expired"}', errors.AuthenticationError, "^<token> expired$"),
        (502, "<html>Bad gateway</html>", errors.UnavailableError, "status 502"),
        (200, "<html>Log in</html>", errors.ServerError, "not as `footfall serve` does"),
        (200, '{"ok": true}', errors.ServerError, "not as `footfall serve` does"),
        (307, "", errors.ServerError, "status 307"),
    ],
)
def test_an_error_becomes_an_exception(
    server: Scripted, read: Read, status: int, body: str, error: type[Exception], message: str
) -> None:
    server.script = lambda it, number: it.reply(status, body, Location=server.url)

    with pytest.raises(error, match=message):
        read(server.url, [1], token="s3cret")
    assert len(server.exchanges) == 1


def test_an_overloaded_server_says_how_long_to_wait(server: Scripted, read: Read) -> None:
    server.script = lambda it, number: it.reply(503, '{"error": "Too many."}', Retry_After="2")

    with pytest.raises(errors.UnavailableError) as refusal:
        read(server.url, [1])

    # A pool of processes hands back its exceptions in this way.
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert (str(copy), copy.retry_after) == ("Too many.", 2)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_forked_process_opens_its_own_connection(server: Scripted) -> None:
    with Client(server.url, timeout=60) as client:
        client.profile(1)
        child = multiprocessing.get_context("fork").Process(target=client.profile, args=[2])
        child.start()
        child.join()
        client.profile(3)

    before, forked, after = (exchange.client_address for exchange in server.exchanges)
    assert before == after != forked


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"url": "localhost:8080"}, "must be as in http://localhost:8080"),
        ({"url": "http://me:s3cret@localhost"}, "no user, password or query"),
        ({"token": "s3cret with spaces"}, "ASCII text with no spaces"),
        ({"timeout": 0}, "above 0"),
        ({"ca_file": "no-such.pem"}, "Cannot read PEM certificates from no-such.pem"),
    ],
)
def test_a_wrong_option_is_refused_at_once(options: dict[str, Any], message: str) -> None:
    with pytest.raises(errors.InvalidArgumentError, match=message) as refusal:
        Client(**{"url": "http://localhost", **options})

    assert "s3cret" not in str(refusal.value)

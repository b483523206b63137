"""The records that the shared pipeline, shop.sql, is sent."""

from datetime import datetime, timedelta, timezone
from typing import Any

START = datetime.now(timezone.utc).replace(microsecond=0) - timedelta(days=1)
ODD_USERS = [
    "a/b",
    "x,y",
    " two  words ",
    "100%",
    "%2F",
    "a+b",
    "..",
    "?q=1&r#s",
    "Zoë 北京 🛒",
    "007",
]
BROWSED = 250


def _event(user: str, kind: str, second: int, **fields: Any) -> dict[str, Any]:
    time = (START + timedelta(seconds=second)).isoformat()
    return {"user_id": user, "event_type": kind, "event_time": time, **fields}


RECORDS = {
    "behavior": [
        _event("7", "buy", 0, product_id=31, price="10.10"),
        _event("7", "pv", 1, product_id=31, campaign={"share": 0.5}),
        _event("7", "buy", 2, product_id=32, price="29.90"),
        _event("8", "pv", 3, product_id=31),
        *(_event("browser", "pv", n, product_id=1000 + n) for n in range(BROWSED)),
        *(_event(user, "buy", 4, product_id=1, price=n) for n, user in enumerate(ODD_USERS)),
    ],
    "samples": [
        _event(
            "full",
            "sample",
            0,
            flag=True,
            tiny=-128,
            whole=2147483647,
            big=9007199254740993,
            single=0.1,
            wide=2.0,
            exact="12345678901234567890.123456789012345678",
            words="",
            born="1969-07-20",
            alarm="06:30:15",
            wall="2024-02-29T23:59:59.123456789",
            moment="2024-03-10T08:00:00.5+08:00",
            ids=[9007199254740993, None],
            rates={"1": "0.10", "2": None},
            parcel={"odd, name>": "null", "due": "9999-12-31", "sizes": [1, 1e300]},
        ),
        _event("empty", "sample", 0, wide=float("nan")),
        _event("7", "sample", 5, words="from another table"),
    ],
    "products": [
        {"product_id": 31, "title": "Kettle", "stock": 4, "version_time": "2024-03-01T12:00:00Z"},
        {"product_id": 9007199254740993, "title": "", "version_time": 0},
    ],
    "gauges": [_event("meter", "read", 0, reading=3)],
}

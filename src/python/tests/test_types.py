"""Each SQL type, from the record in shop.py to plain values, Arrow and pandas."""

from datetime import date, datetime, time, timezone
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from stack import Deployment, until

from footfall import Client, FootfallError, Status

PLAIN = {
    "flag": True,
    "tiny": -128,
    "whole": 2**31 - 1,
    "big": 2**53 + 1,
    "single": 0.1,
    "wide": 2.0,
    "exact": Decimal("12345678901234567890.123456789012345678"),
    "words": "",
    "born": date(1969, 7, 20),
    "alarm": time(6, 30, 15),
    "wall": datetime(2024, 2, 29, 23, 59, 59, 123456),
    "moment": datetime(2024, 3, 10, 0, 0, 0, 500000, timezone.utc),
    "ids": [2**53 + 1, None],
    "rates": {1: Decimal("0.10"), 2: None},
    "parcel": {"odd, name>": "null", "due": date(9999, 12, 31), "sizes": [1.0, 1e300]},
}
WALL = pd.Timestamp("2024-02-29T23:59:59.123456789")
PARCEL = {"odd, name>": pa.string(), "due": pa.date32(), "sizes": pa.list_(pa.float64())}
TYPES = {
    "flag": (pa.bool_(), "boolean"),
    "tiny": (pa.int8(), "Int8"),
    "whole": (pa.int32(), "Int32"),
    "big": (pa.int64(), "Int64"),
    "single": (pa.float32(), "float32"),
    "wide": (pa.float64(), "float64"),
    "exact": (pa.decimal128(38, 18), "object"),
    "words": (pa.string(), "string"),
    "born": (pa.date32(), "object"),
    "alarm": (pa.time64("us"), "object"),
    "wall": (pa.timestamp("ns"), "datetime64[ns]"),
    "moment": (pa.timestamp("us", "UTC"), "datetime64[us, UTC]"),
    "ids": (pa.list_(pa.int64()), "object"),
    "rates": (pa.map_(pa.int32(), pa.decimal128(4, 2)), "object"),
    "parcel": (pa.struct(PARCEL), "object"),
}


def test_plain_values_have_their_classes_and_all_their_digits(client: Client) -> None:
    profile = client.profile("full", view="every_type")
    [event] = client.events("full")
    [echoed] = client.request("echo", context=PLAIN)

    for row in (profile, event, echoed):
        # Equality alone would take 2 for 2.0, and 1 for True.
        assert {name: repr(row[name]) for name in PLAIN} == {
            name: repr(value) for name, value in PLAIN.items()
        }


def test_null_is_none_in_every_type_and_so_is_nan(client: Client) -> None:
    profile = client.profile("empty", view="every_type")
    [echoed] = client.request("echo", context=dict.fromkeys(PLAIN, float("nan")))

    assert list(profile.features.values()) == list(echoed.values()) == [None] * len(PLAIN)
    assert set(profile.statuses.values()) == {Status.NULL}


@pytest.mark.parametrize("keys", [["full"], ["empty"], ["full", "empty", None], [None], []])
def test_a_columns_type_does_not_depend_on_its_values(client: Client, keys: list[Any]) -> None:
    rows = client.profiles(keys, view="every_type")
    table, frame = rows.to_arrow(), rows.to_pandas()

    assert table.column_names == ["user_id", *(f"stat:{name}" for name in TYPES), "meta:as_of"]
    assert len(table) == len(frame) == len(keys)
    for name, (arrow, pandas) in TYPES.items():
        assert table[f"stat:{name}"].type == arrow
        assert str(frame[f"stat:{name}"].dtype) == pandas


def test_tables_hold_the_exact_values_beside_nulls(client: Client) -> None:
    rows = client.profiles(["full", "empty"], view="every_type")
    table, frame = rows.to_arrow(), rows.to_pandas()

    for name, value in (PLAIN | {"single": float(np.float32(0.1)), "wall": WALL}).items():
        assert table[f"stat:{name}"].to_pylist(maps_as_pydicts="strict") == [value, None]
        assert frame[f"stat:{name}"].tolist()[0] == value
        assert frame[f"stat:{name}"].isna().tolist() == [False, True]


def test_frames_and_tables_can_be_sent_back_unchanged(client: Client) -> None:
    answer = client.request("echo", [PLAIN | {"wall": WALL}, {}])

    assert answer.to_pandas()["wall"][0] == WALL
    for rows in (answer.to_pandas(), answer.to_arrow()):
        assert client.request("echo", rows).to_arrow() == answer.to_arrow()


def test_a_time_beyond_a_types_range_is_refused_and_not_wrapped(client: Client) -> None:
    late = client.request("echo", context={"moment": 253402300800000})
    precise = client.request("echo", context={"wall": datetime(9999, 12, 31)})

    assert late.to_arrow()["moment"][0].value == 253402300800000 * 1000
    with pytest.raises(FootfallError, match="moment has a year"):
        late[0]["moment"]
    assert precise[0]["wall"] == datetime(9999, 12, 31)
    with pytest.raises(FootfallError, match="Arrow cannot hold a value of wall"):
        precise.to_arrow()


def test_one_client_follows_an_upgrade_of_a_type(client: Client, deployment: Deployment) -> None:
    assert repr(client.profile("meter", view="peaks")["peak"]) == "3"

    definitions = deployment.sql.read_text(encoding="utf-8")
    changed = definitions.replace("reading INT", "reading DECIMAL(5, 2)")
    deployment.sql.write_text(changed, encoding="utf-8")
    saved = deployment.folder / "savepoints"
    deployment.footfall("upgrade", "--sql", deployment.sql, "--savepoint-dir", saved)
    now = datetime.now(timezone.utc).isoformat()
    reading = {"user_id": "meter", "event_type": "read", "event_time": now, "reading": 4.25}
    deployment.send({"gauges": [reading]})
    until(lambda: client.profile("meter", view="peaks")["peak"] == Decimal("4.25"))
    until(lambda: len(client.events("meter").all()) == 2)

    peaks = client.profiles(["meter"], view="peaks").to_arrow()
    events = client.events("meter", tables="gauges").all()
    assert peaks["stat:peak"].type == pa.decimal128(5, 2)
    assert [repr(event["reading"]) for event in events] == ["Decimal('4.25')", "3"]
    assert events.to_arrow()["reading"].to_pylist() == [Decimal("4.25"), Decimal("3.00")]

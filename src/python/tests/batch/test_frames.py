"""Runs the real commands. A run costs seconds, so each one serves several tests."""

import datetime as dt
import warnings
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import footfall
from footfall.errors import FootfallWarning, RejectedRecordsWarning

BIG = 9_223_372_036_854_775_001
TYPES = """
    SET 'table.local-time-zone' = 'Asia/Tokyo';
    CREATE TABLE events (
      user_id BIGINT, event_time TIMESTAMP_LTZ(3), seen TIMESTAMP_LTZ(6), wall TIMESTAMP(3),
      born DATE, n BIGINT, shop STRING, kind STRING, note STRING, mixed STRING, x DOUBLE,
      ok BOOLEAN, price DECIMAL(30, 2), ids ARRAY<BIGINT>, place ROW<city STRING, zip INT>,
      counts MAP<STRING, BIGINT>
    ) WITH ('connector' = 'footfall', 'topic' = 'events', 'format' = 'json');
    CREATE VIEW other AS SELECT kind, COUNT(*) AS n FROM events GROUP BY kind;
    CREATE VIEW latest AS SELECT user_id, {} FROM events GROUP BY user_id;
"""
SHOP = """
    CREATE TABLE clicks (user_id STRING, product BIGINT, event_time TIMESTAMP_LTZ(3))
    WITH ('connector' = 'footfall', 'topic' = 'clicks', 'format' = 'json');
    CREATE TABLE products (
      product BIGINT, price DOUBLE, version_time TIMESTAMP_LTZ(3),
      PRIMARY KEY (product) NOT ENFORCED
    ) WITH ('connector' = 'footfall', 'topic' = 'products', 'format' = 'json');
    CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n, MAX(product) AS top
    FROM clicks GROUP BY user_id;
    CREATE TABLE offer (user_id STRING, product BIGINT, amounts ARRAY<INT>)
    WITH ('connector' = 'footfall-request');
    CREATE VIEW offers AS SELECT r.product, u.n AS seen, p.price * r.amounts[1] AS cost
    FROM offer AS r LEFT JOIN user_profile AS u ON u.user_id = r.user_id
    LEFT JOIN products AS p ON p.product = r.product;
"""
START = pd.Timestamp("2024-03-01", tz="UTC")


def hours(offsets):
    return START + pd.to_timedelta(offsets, unit="h")


def cells(series):
    return [None if pd.isna(cell) is True else cell for cell in series]


@pytest.fixture(scope="module")
def typed():
    """One event for each of three users, a late one, and one with no time."""
    times = ["2024-03-01 09:00:01"] * 3 + ["2024-03-05 00:00:00", None]
    three = pd.DataFrame(
        {
            "seen": pd.to_datetime(["2024-07-01 12:00:00.123456", None, None]).tz_localize("CET"),
            "wall": pd.to_datetime(["1969-12-31 23:59:59.5", None, None]).as_unit("ms"),
            "born": [dt.date(1950, 2, 3), None, dt.date(2000, 2, 29)],
            "n": pd.array([BIG, None, -1], dtype="Int64"),
            "shop": [31, None, 2**53 - 1],
            "kind": pd.Categorical(["é\n'\"", None, "b"]),
            "note": ["", None, "NaN"],
            "mixed": [7, "007", 8.0],
            "x": [0.1 + 0.2, np.nan, 1e300],
            "ok": pd.array([True, None, False], dtype="boolean"),
            "price": [Decimal("1234567890123456789012.34"), None, Decimal("-0.10")],
            "ids": [[BIG, None], np.nan, []],
            "place": [{"city": "Oslo", "zip": 150}, None, {"city": "", "zip": None}],
            "counts": [{"a": BIG}, {}, {"b": 2, "c": 3}],
        }
    )
    events = three.iloc[[0, 1, 2, 0, 0]].set_axis(pd.Index([BIG, BIG + 1, 3, 4, 5], name="user_id"))
    events = events.assign(event_time=pd.to_datetime(times).as_unit("s"), unread=1j)
    names = [*three, "event_time"]
    sql = TYPES.format(", ".join(f"LAST_VALUE({name}) AS last_{name}" for name in names))
    steps = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rows = footfall.compute(
            sql, events, view="latest", as_of=dt.date(2024, 3, 2), progress=steps.append
        )
    return SimpleNamespace(given=three, rows=rows, steps=steps, warnings=caught)


def test_keys_keep_all_their_digits_and_come_in_order(typed):
    assert typed.rows["user_id"].tolist() == [3, BIG, BIG + 1]


@pytest.mark.parametrize(
    "name", "seen wall born n kind note x ok price ids place counts".split(), ids=str
)
def test_a_value_comes_back_as_it_was(typed, name):
    assert cells(typed.rows[f"stat:last_{name}"]) == cells(typed.given[name].iloc[[2, 0, 1]])


def test_ids_in_floats_and_in_mixed_columns_become_their_digits(typed):
    assert cells(typed.rows["stat:last_shop"]) == [str(2**53 - 1), "31", None]
    assert cells(typed.rows["stat:last_mixed"]) == ["8", "7", "007"]


def test_naive_times_are_in_the_zone_of_the_definitions(typed):
    assert set(typed.rows["stat:last_event_time"]) == {pd.Timestamp("2024-03-01 00:00:01Z")}
    assert set(typed.rows["meta:as_of"]) == {pd.Timestamp("2024-03-02", tz="Asia/Tokyo")}


def test_a_rejected_event_is_a_warning_at_the_callers_line_and_is_counted(typed):
    (warning,) = (each for each in typed.warnings if each.category is RejectedRecordsWarning)
    assert "1 of 5 events were rejected" in str(warning.message)
    assert "such as events:5: event_time" in str(warning.message)
    assert warning.filename == __file__
    assert typed.rows.attrs["footfall"]["rejected_by_reason"] == {"missing_value": 1}


def test_progress_goes_from_the_start_to_the_final_counts(typed):
    assert list(dict.fromkeys(step.stage for step in typed.steps)) == [
        "starting",
        "running",
        "done",
    ]
    last = typed.steps[-1]
    assert (last.total, last.read, last.accepted, last.rejected) == (5, 5, 4, 1)


def test_a_training_set_keeps_the_labels_and_has_only_earlier_events():
    random = np.random.default_rng(1)
    clicks = pd.DataFrame({"user_id": random.integers(0, 9, 300), "product": BIG - np.arange(300)})
    clicks["event_time"] = hours(random.integers(0, 50, 300))
    labels = pd.DataFrame(
        {
            "as_of": hours(random.integers(0, 50, 40)).tz_convert("America/Lima"),
            "n": pd.cut(random.random(40), 3),
            "thing": [object() for _ in range(40)],
            0: pd.period_range("2024", periods=40, freq="M"),
        }
    ).set_axis(pd.Index(random.integers(0, 12, 40).astype(float), name="user_id"))
    before = labels.copy()

    result = footfall.training_set(SHOP, labels, {"clicks": clicks})

    pd.testing.assert_frame_equal(labels, before)
    assert list(result) == [*labels, "stat:n", "stat:top"]
    pd.testing.assert_frame_equal(result.iloc[:, :4], labels)
    earlier = [
        clicks["product"][(clicks.user_id == user) & (clicks.event_time < as_of)].tolist()
        for user, as_of in labels["as_of"].items()
    ]
    assert result["stat:n"].tolist() == [len(each) for each in earlier]
    assert cells(result["stat:top"]) == [max(each, default=None) for each in earlier]
    assert result.attrs["footfall"]["not_found"] == {"user_profile": earlier.count([])}


def test_a_request_view_over_a_file_and_a_keyed_table_in_arrow(tmp_path):
    clicks = tmp_path / "day=1 it's.jsonl"
    clicks.write_text('{"user_id": "a", "product": 1, "event_time": "2024-03-01T01:00:00Z"}')
    products = pa.table({"product": [1, 1], "price": [2.0, 5.0], "version_time": hours([0, 2])})
    labels = pa.table(
        {
            "user_id": pa.array(["a", "a", None]).dictionary_encode(),
            "product": pa.array([1, 1, 9], pa.uint8()),
            "amounts": [[3], [4, 1], None],
            "as_of": hours([3, 1, 3]),
            "weight": [float("nan"), None, 1.0],
        }
    )

    result = footfall.training_set(
        SHOP, labels, {"clicks": clicks, "products": products}, view="offers"
    )

    assert result.schema.types[:5] == labels.schema.types
    assert str(result["weight"].to_pylist()) == "[nan, None, 1.0]"
    assert result.drop_columns(labels.column_names).to_pydict() == {
        "seen": [1, 0, None],
        "cost": [15.0, 8.0, None],
    }


def test_empty_frames_give_typed_results():
    clicks = pd.DataFrame(columns=["user_id", "product", "event_time"])
    labels = pd.DataFrame({"user_id": ["a"], "as_of": [START]})

    rows = footfall.compute(SHOP, {"clicks": clicks}, output="arrow")
    with pytest.warns(FootfallWarning, match="no label has an event"):
        defaults = footfall.training_set(SHOP, labels, {"clicks": clicks})
    nothing = footfall.training_set(SHOP, labels[:0], {"clicks": clicks})

    assert (len(rows), rows.schema.types[:2]) == (0, [pa.string(), pa.int64()])
    assert cells(defaults.iloc[0, 2:]) == [0, None]
    pd.testing.assert_frame_equal(nothing, defaults[:0])

"""Events and the rows of keyed tables."""

from datetime import datetime, timedelta, timezone
from decimal import Decimal

import pandas as pd
import pytest
import shop

from footfall import Client
from footfall.errors import InvalidArgumentError


def test_events_of_all_tables_come_newest_first(client: Client) -> None:
    events = client.events(7).all()

    assert [(it.table, it["event_type"], (it.time - shop.START).seconds) for it in events] == [
        ("samples", "sample", 5),
        ("behavior", "buy", 2),
        ("behavior", "pv", 1),
        ("behavior", "buy", 0),
    ]
    frame = events.to_pandas()
    assert frame["price"].tolist() == [None, Decimal("29.90"), None, Decimal("10.10")]
    assert frame["words"].tolist() == ["from another table", pd.NA, pd.NA, pd.NA]


def test_events_are_narrowed_by_time_and_type_and_table(client: Client) -> None:
    east = timezone(timedelta(hours=8))
    since = (shop.START + timedelta(seconds=10)).astimezone(east)
    before = (shop.START + timedelta(seconds=13)).replace(tzinfo=None)

    within = client.events("browser", since=since, before=before)

    assert [event["product_id"] for event in within] == [1012, 1011, 1010]
    assert len(client.events(7, since=shop.START.date()).all()) == 4
    assert [event["product_id"] for event in client.events(7, types="buy")] == [32, 31]
    assert [event["event_type"] for event in client.events(7, tables=["samples"])] == ["sample"]


def test_paging_neither_skips_nor_repeats(client: Client) -> None:
    products = [event["product_id"] for event in client.events("browser", page_size=70)]
    limited = client.events("browser", limit=150)

    assert products == list(range(1249, 999, -1))
    assert [len(page) for page in limited.pages()] == [100, 50]


def test_undeclared_fields_come_only_when_asked_for(client: Client) -> None:
    [plain] = client.events(7, types="pv")
    [whole] = client.events(7, types="pv", undeclared=True)

    assert plain.undeclared == {}
    assert whole.undeclared == {"campaign": {"share": 0.5}}


def test_no_events_still_have_their_columns(client: Client) -> None:
    frame = client.events("nobody", tables="behavior").all().to_pandas()

    assert frame.empty
    assert frame.dtypes.astype(str).to_dict() == {
        "user_id": "string",
        "event_type": "string",
        "event_time": "datetime64[us, UTC]",
        "product_id": "Int64",
        "price": "object",
        "meta:table": "string",
    }


def test_events_need_a_user(client: Client) -> None:
    with pytest.raises(InvalidArgumentError, match="The user cannot be nan"):
        client.events(float("nan"))


def test_a_keyed_row_is_none_if_the_key_has_none(client: Client) -> None:
    kettle = client.keyed_row("products", 31.0)

    noon = datetime(2024, 3, 1, 12, tzinfo=timezone.utc)
    assert kettle == {"product_id": 31, "title": "Kettle", "stock": 4, "version_time": noon}
    assert kettle.version_time == noon
    assert client.keyed_row("products", 2**53) is None


def test_keyed_rows_line_up_with_their_keys(client: Client) -> None:
    keys = pd.DataFrame({"product_id": [2**53 + 1, None, *range(1500, 30, -1)]}, dtype=object)

    frame = client.keyed_rows("products", keys).to_pandas()

    assert frame["title"].dropna().to_dict() == {0: "", 1471: "Kettle"}
    assert frame["product_id"].dropna().tolist() == [2**53 + 1, 31]
    assert client.keyed_rows("products", []).types == {
        "product_id": "BIGINT",
        "title": "STRING",
        "stock": "INT",
        "version_time": "TIMESTAMP_LTZ(3)",
    }

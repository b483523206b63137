from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import shop

from footfall import Client, Status
from footfall.errors import InvalidArgumentError


def test_a_profile_has_values_statuses_and_a_time(client: Client) -> None:
    profile = client.profile("7")

    assert profile.key == ("7",)
    assert profile.features == {
        "stat:orders": 2,
        "stat:spend": Decimal("40.00"),
        "stat:mean_price": 20.0,
    }
    assert profile["orders"] == profile["stat:orders"] == 2
    assert set(profile.statuses.values()) == {Status.PRESENT}
    assert profile.is_complete("orders")
    assert profile.as_of and shop.START < profile.as_of < shop.START + timedelta(days=2)
    with pytest.raises(KeyError):
        profile.status("order")


def test_null_and_unknown_and_missing_keys_differ(client: Client) -> None:
    rows = client.profiles(["8", "nobody", None])

    assert [(row["orders"], row["spend"]) for row in rows] == [(0, None), (0, None), (None, None)]
    assert [row.status("spend") for row in rows] == [Status.NULL, Status.UNKNOWN, Status.NO_KEY]
    assert [row.as_of is None for row in rows] == [False, True, True]


@pytest.mark.parametrize("repeats", [1, 3000])
def test_features_come_as_chosen_however_long_the_list(client: Client, repeats: int) -> None:
    profile = client.profile(7, features=["spend", "stat:orders"] * repeats)

    assert list(profile) == ["user_id", "stat:spend", "stat:orders"]
    with pytest.raises(InvalidArgumentError, match="no feature 'spent'"):
        client.profile(7, features=["spent"] * repeats)


@pytest.mark.parametrize(
    "keys",
    [
        [7, None],
        ("7", pd.NA),
        [np.int32(7), pd.NaT],
        np.array([7, np.nan], dtype=np.float32),
        pd.Series([7, None]),
        pd.Series([7, None], dtype="Int64"),
        pd.Series(["7", None], dtype="category"),
        pd.Index([7, None]),
        pd.DataFrame({"label": [0.5, 1], "user_id": [7, None]}),
        pa.array([7, None]),
        pa.table({"user_id": [7, None]}),
        [{"user_id": 7}, {"user_id": None}],
    ],
)
def test_keys_may_come_in_any_container(client: Client, keys: Any) -> None:
    rows = client.profiles(keys, features="orders")

    assert [dict(row) for row in rows] == [
        {"user_id": "7", "stat:orders": 2},
        {"user_id": None, "stat:orders": None},
    ]


def test_text_keys_arrive_unchanged_on_every_route(client: Client) -> None:
    assert [row["spend"] for row in client.profiles(shop.ODD_USERS)] == list(range(10))
    for price, user in enumerate(shop.ODD_USERS):
        assert [event["price"] for event in client.events(user)] == [price]
        rows = client.profiles_starting_with(user, view="by_product")
        assert [row.key for row in rows] == [(user, 1)]


def test_a_key_may_have_columns_of_any_type(client: Client) -> None:
    exact = Decimal("12345678901234567890.123456789012345678")
    wall = "2024-02-29T23:59:59.123456789"
    moment = datetime(2024, 3, 9, 19, 0, 0, 500000, timezone(timedelta(hours=-5)))
    plain = (2**53 + 1, True, exact, date(1969, 7, 20), pd.Timestamp(wall), moment)
    numpy = (
        *(np.int64(2**53 + 1), np.True_, exact, np.datetime64("1969-07-20")),
        *(np.datetime64(wall), np.datetime64("2024-03-10T00:00:00.5")),
    )
    frame = pd.DataFrame([plain], columns=["big", "flag", "exact", "born", "wall", "moment"])
    frame["born"] = pd.to_datetime(frame["born"])
    neighbour = (2**53, *plain[1:])

    rows = client.profiles([plain, numpy, neighbour], view="typed_keys")

    assert [row["n"] for row in rows] == [1, 1, 0]
    assert client.profiles(frame.iloc[:, ::-1], view="typed_keys")[0]["n"] == 1


def test_a_frame_of_results_lines_up_with_the_frame_of_keys(client: Client) -> None:
    keys = pd.DataFrame({"product_id": [31, None, 32], "user_id": [7, 7, 8]}, index=[9, 4, 4])

    frame = client.profiles(keys, view="by_product").to_pandas(statuses=True)

    assert client.profile(keys.iloc[0], view="by_product").key == ("7", 31)
    assert frame.index.tolist() == [9, 4, 4]
    assert frame["stat:touches"].tolist() == [2, pd.NA, 0]
    assert frame["stat:touches:status"].tolist() == ["present", "no_key", "unknown"]
    assert frame["meta:as_of"].notna().tolist() == [True, False, False]


def test_a_large_batch_keeps_its_order(client: Client) -> None:
    products = range(1100, -1401, -1)

    rows = client.profiles((("browser", product) for product in products), view="by_product")

    assert [row.key[1] for row in rows] == list(products)
    assert [row["touches"] for row in rows] == [1] * 101 + [0] * 2400


def test_a_prefix_is_read_in_pages(client: Client) -> None:
    rows = client.profiles_starting_with("browser", view="by_product", page_size=100)
    first = client.profiles_starting_with(("browser",), view="by_product", limit=3, page_size=2)

    assert [len(page) for page in rows.pages()] == [100, 100, 50]
    assert rows.all().to_pandas()["product_id"].tolist() == list(range(1000, 1250))
    assert [row["product_id"] for row in first] == [1000, 1001, 1002]


@pytest.mark.parametrize(
    ("keys", "view", "message"),
    [
        ("7", None, "must be a list or a data frame, not a single str"),
        ([b"7"], None, "type bytes"),
        (["\ud83d"], None, "surrogate"),
        (pd.Series([2**53 + 1, None]), None, "may have lost digits"),
        (pd.Series([2**24 + 1], dtype="float32"), None, "may have lost digits"),
        (pa.array([2.0**24], pa.float32()), None, "may have lost digits"),
        (pa.table({"user_id": pa.array([2.0**24], pa.float32())}), None, "may have lost digits"),
        (pd.DataFrame({"user": [7]}), None, "have no column user_id"),
        ([7], "by_product", r"The key of by_product is \(user_id, product_id\)"),
        ([(7, 1.5)], "by_product", "product_id is BIGINT"),
        ([7], "by_produce", "by_produce"),
    ],
)
def test_a_wrong_key_is_explained(client: Client, keys: Any, view: str, message: str) -> None:
    with pytest.raises(InvalidArgumentError, match=message):
        client.profiles(keys, view=view)


def test_views_are_listed_with_their_features(client: Client) -> None:
    view = client.views(definitions=True)["by_product"]

    assert view.key == ["user_id", "product_id"]
    assert [(it.qualifier, it.type, it.sql) for it in view.features.values()] == [
        ("stat:touches", "BIGINT", "COUNT(*)")
    ]

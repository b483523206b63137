import numpy as np
import pandas as pd
import pytest

from footfall import Client
from footfall.errors import InvalidArgumentError, NotFoundError, TooLargeError


def test_a_frame_of_rows_gets_a_frame_of_answers(client: Client) -> None:
    rows = pd.DataFrame({"product_id": [31, None], "price": [50, 10]}, index=["a", "b"])

    answer = client.request("line_risk", rows, context={"user_id": np.int64(7)})

    assert answer.to_pandas()["times_usual"].to_dict() == {"a": 2.5, "b": 0.5}
    assert [row["product_id"] for row in answer] == [31, None]
    assert answer.reliable


def test_no_rows_differ_from_the_context_alone(client: Client) -> None:
    context = {"user_id": 7, "price": 5}

    assert [row["times_usual"] for row in client.request("line_risk", context=context)] == [0.25]
    empty = client.request("line_risk", [], context=context).to_pandas()
    assert empty.empty and list(empty) == ["product_id", "times_usual", "noted"]


@pytest.mark.parametrize(
    ("count", "in_context", "in_row"),
    [(2500, 0, 0), (30, 0, 100_000), (40, 500_000, 0)],
    ids=["too many rows", "too many bytes", "too large a context"],
)
def test_a_request_over_a_limit_is_split(
    client: Client, count: int, in_context: int, in_row: int
) -> None:
    note = {"note": "x" * (in_context + in_row)}
    rows = [{"price": 20 * n, **(note if in_row else {})} for n in range(count)]

    answer = client.request("line_risk", rows, context={"user_id": 7, **({} if in_row else note)})

    assert [(row["times_usual"], row["noted"]) for row in answer] == [
        (n, in_context + in_row) for n in range(count)
    ]


def test_a_row_that_no_request_can_hold_is_refused(client: Client) -> None:
    with pytest.raises(TooLargeError, match="2 MiB"):
        client.request("line_risk", [{}, {"note": "x" * 3_000_000}], context={"user_id": 7})


@pytest.mark.parametrize("price", ["ten", float("inf"), float("-inf")])
def test_a_bad_value_is_named_by_its_row_in_the_whole_batch(client: Client, price: object) -> None:
    rows = [*[{"price": 1}] * 1200, {"price": price}]

    with pytest.raises(InvalidArgumentError, match=r"^rows\[1200\]\.price: ") as refusal:
        client.request("line_risk", rows, context={"user_id": 7})

    assert (refusal.value.row, refusal.value.column) == (1200, "price")


def test_unknown_columns_are_refused_unless_ignored(client: Client) -> None:
    rows = [{"user_id": 7, "prise": 1}]

    with pytest.raises(InvalidArgumentError, match="Did you mean price"):
        client.request("line_risk", rows)
    assert client.request("line_risk", rows, ignore_unknown=True).ignored == ["prise"]


def test_request_views_are_listed(client: Client) -> None:
    view = client.request_views()["line_risk"]

    assert view.required == ["user_id"]
    assert view.columns["price"] == "DOUBLE"
    assert view.outputs == {"product_id": "BIGINT", "times_usual": "DOUBLE", "noted": "INT"}
    with pytest.raises(NotFoundError, match="line_risk"):
        client.request("line risk?")

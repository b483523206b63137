"""A training set from the events that the shared pipeline has stored."""

from datetime import timedelta

import pandas as pd
import pytest
import shop

import footfall
from footfall.errors import FootfallWarning


@pytest.mark.usefixtures("url")
def test_labels_get_the_stored_events_before_their_time(deployment):
    seconds = [3, 0, 1, timedelta(days=2).total_seconds()]
    labels = pd.DataFrame({"user_id": 7, "as_of": shop.START + pd.to_timedelta(seconds, unit="s")})
    bought = [
        pd.Timestamp(event["event_time"])
        for event in shop.RECORDS["behavior"]
        if (event["user_id"], event["event_type"]) == ("7", "buy")
    ]

    with pytest.warns(FootfallWarning, match="1 labels lie in the future"):
        rows = footfall.training_set(
            deployment.sql,
            labels,
            allow_incomplete=True,
            settings={"footfall.namespace": deployment.name},
        )

    expected = [sum(time < as_of for time in bought) for as_of in labels["as_of"]]
    assert rows["stat:orders"].tolist() == expected

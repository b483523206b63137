"""A Feast repository of the shared pipeline, and what Feast should read from it."""

import math
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import yaml
from feast import FeatureStore, RepoConfig

BIG = 2**53 + 1
ODD_NAME = 'say_"hi", \\ 北🛒'
MOMENT = datetime(2024, 3, 10, tzinfo=timezone.utc)
PARCEL = {
    "odd, name>": "null",
    "due": datetime(9999, 12, 31, tzinfo=timezone.utc),
    "sizes": [1.0, 1e300],
}

# The features of the user "full", from its record in shop.py.
FULL: dict[str, dict[str, Any]] = {
    "every_type": {
        "flag": True,
        "tiny": -128,
        "whole": 2147483647,
        "big": BIG,
        "single": 0.10000000149011612,
        "wide": 2.0,
        "exact": 12345678901234567890.123456789012345678,
        "words": "",
        "born": datetime(1969, 7, 20, tzinfo=timezone.utc),
        "alarm": "06:30:15",
        "wall": datetime(2024, 2, 29, 23, 59, 59, tzinfo=timezone.utc),
        "moment": MOMENT,
        "ids": None,  # It holds a NULL.
        "rates": {"1": 0.1, "2": None},
        "parcel": PARCEL,
    },
    "odd.shapes": {
        "n": 1,
        "model_n": 11,
        ODD_NAME: 21,
        "wides": [2.0],
        "bigs": [BIG],
        "texts": [""],
        "moments": [MOMENT],
        "parcels": [PARCEL],
        "nested": f"[[{BIG},null]]",
        "gappy": [2.0, math.nan],
        "counts": {"-128": 1},
        "none_left": [],
    },
}


def open_store(repository: Path, **sections: Any) -> FeatureStore:
    """Opens the repository, with some sections of its feature_store.yaml replaced."""
    config = yaml.safe_load((repository / "feature_store.yaml").read_text()) | sections
    return FeatureStore(str(repository), RepoConfig(**config, repo_path=repository))


def plug_in(repository: Path, url: str, **settings: Any) -> FeatureStore:
    online = {"type": "footfall.feast.FootfallOnlineStore", "url": url, "timeout": 60}
    return open_store(repository, online_store=online | settings)


def read(store: FeatureStore, *features: str, **entities: list[Any]) -> dict[str, list[Any]]:
    return store.get_online_features(list(features), entities).to_dict()


def read_all(store: FeatureStore, view: str, user: str) -> dict[str, Any]:
    answer = store.get_online_features(store.get_feature_service(view), [{"user_id": user}])
    return {name: values[0] for name, values in answer.to_dict().items() if name != "user_id"}


def typed(value: Any) -> Any:
    """Makes 2 differ from 2.0 and True from 1, and makes NaN equal itself."""
    if isinstance(value, dict):
        return {name: typed(item) for name, item in value.items()}
    return [typed(item) for item in value] if isinstance(value, list) else repr(value)


def in_seconds(value: Any) -> Any:
    """Gives times as Feast's server sends them."""
    if isinstance(value, dict):
        return {name: in_seconds(item) for name, item in value.items()}
    if isinstance(value, list):
        return [in_seconds(item) for item in value]
    return int(value.timestamp()) if isinstance(value, datetime) else value

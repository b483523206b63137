"""Trains the example model of the request view `ranking` in sql/demo.sql, on generated traffic.

Run it from the top folder, with pandas, pyarrow, scikit-learn and skl2onnx.
"""

import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from export import export
from sklearn.ensemble import GradientBoostingClassifier

HERE = Path(__file__).parent
FOOTFALL = sys.argv[1] if len(sys.argv) > 1 else "bin/footfall"
END = pd.Timestamp("2024-04-01", tz="UTC")
DAY = pd.Timedelta(days=1)
OTHERS = 9

# In the order of PREDICT's arguments.
INPUTS = [
    "in_last_category",
    "user_views",
    "product_views",
    "user_category_events",
    "user_product_events",
]


def requests(events: pd.DataFrame) -> pd.DataFrame:
    """For each return to a product: that product, and nine others that the user had seen."""
    chance = random.Random(1)
    last_seen: dict[str, dict[str, pd.Timestamp]] = {}
    rows = []
    for event in events.itertuples():
        seen = last_seen.setdefault(event.user_id, {})
        now, viewed = event.event_time, event.product_id
        if event.event_type == "pv" and now >= END - 28 * DAY:
            oldest = now - 30 * DAY
            recent = [product for product, time in seen.items() if time >= oldest]
            if viewed in recent and len(recent) > OTHERS:
                recent.remove(viewed)
                for product in [viewed, *chance.sample(recent, OTHERS)]:
                    rows.append((event.Index, event.user_id, product, now, product == viewed))
        seen[viewed] = now
    return pd.DataFrame(rows, columns=["request", "user_id", "product_id", "as_of", "label"])


def training_set(scratch: Path) -> pd.DataFrame:
    history, labels, output = (scratch / n for n in ("events.jsonl", "labels.csv", "set.parquet"))
    with history.open("w") as out:
        options = ["--events=60000", "--users=1000", "--days=60", f"--until={END.date()}"]
        subprocess.run([FOOTFALL, "generate", *options], stdout=out, check=True)
    events = pd.read_json(history, lines=True, convert_dates=False, dtype={"user_id": str})
    events["event_time"] = pd.to_datetime(events.event_time, unit="ms", utc=True)
    requests(events).to_csv(labels, index=False)

    # The scores are left out, since their models may not exist yet.
    sql = scratch / "demo.sql"
    definitions = (HERE.parent / "demo.sql").read_text()
    sql.write_text(re.sub(r",\s*PREDICT.* AS [\w`:]+", "", definitions))
    files = [f"--sql={sql}", f"--input={history}", f"--labels={labels}", f"--output={output}"]
    subprocess.run([FOOTFALL, "training-set", "--view=ranking", *files], check=True)
    return pd.read_parquet(output)


def share_ranked_first(rows: pd.DataFrame, column: str) -> float:
    """How often the viewed product has the highest value. The shuffle breaks ties fairly."""
    ranked = rows.sample(frac=1, random_state=1).sort_values(column, kind="stable")
    return float(ranked.groupby("request").tail(1).label.mean())


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rows = training_set(Path(scratch))
    held_out = rows.as_of >= END - 7 * DAY
    train, test = rows[~held_out], rows[held_out]
    inputs = train[INPUTS].to_numpy("float32")
    model = GradientBoostingClassifier(n_estimators=40, random_state=1)
    model.fit(inputs, train.label.astype(int))
    (HERE / "ranking.onnx").write_bytes(export(model, inputs[:1]))

    test = test.assign(score=model.predict_proba(test[INPUTS].to_numpy("float32"))[:, 1])
    print(f"Of {test.request.nunique()} held-out requests, the viewed product is first of ten by:")
    for column in ["score", *INPUTS]:
        print(f"  {column}: {share_ranked_first(test, column):.1%}")


if __name__ == "__main__":
    main()

"""Trains the two example models of sql/features.sql on generated traffic.

Run it from the top folder, with pandas, pyarrow, scikit-learn, skl2onnx, xgboost and onnxmltools.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import onnxmltools
import pandas as pd
from onnxmltools.convert.common.data_types import FloatTensorType
from skl2onnx import to_onnx
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

HERE = Path(__file__).parent
FOOTFALL = sys.argv[1] if len(sys.argv) > 1 else "bin/footfall"
END = pd.Timestamp("2024-04-01", tz="UTC")
DAY = pd.Timedelta(days=1)

# In the order of PREDICT's arguments.
RISK = ["stat:pv_cnt_7d", "stat:cart_cnt_7d", "stat:order_cnt_30d", "stat:spend_30d"]
CTR = ["stat:pv_cnt_24h", "stat:pv_cnt_7d", "stat:cart_cnt_7d", "stat:order_cnt_30d"]


def risk_labels(events: pd.DataFrame) -> pd.DataFrame:
    """For each user and week: do they spend over 100 in it? The traffic has no fraud to learn."""
    users = events.user_id.unique()
    weeks = []
    for start in pd.date_range(end=END - 7 * DAY, periods=4, freq=7 * DAY):
        in_week = events.event_time.between(start, start + 7 * DAY, inclusive="left")
        spent = events[in_week & (events.event_type == "buy")].groupby("user_id").price.sum()
        label = spent.reindex(users, fill_value=0).to_numpy() > 100
        weeks.append(pd.DataFrame({"user_id": users, "as_of": start, "label": label}))
    return pd.concat(weeks).assign(task="risk")


def ctr_labels(events: pd.DataFrame) -> pd.DataFrame:
    """For a sample of page views: is the user's next event a cart, a favourite or an order?"""
    following = events.groupby("user_id").event_type.shift(-1)
    views = events.assign(label=following.notna() & (following != "pv"), task="ctr")
    views = views[(views.event_type == "pv") & (views.event_time >= END - 28 * DAY)]
    sample = views.sample(60_000, random_state=1).rename(columns={"event_time": "as_of"})
    return sample[["user_id", "as_of", "label", "task"]]


def training_set(scratch: Path) -> pd.DataFrame:
    history, labels, output = (scratch / n for n in ("events.jsonl", "labels.csv", "set.parquet"))
    with history.open("w") as out:
        options = ["--events=600000", "--users=10000", "--days=60", f"--until={END.date()}"]
        subprocess.run([FOOTFALL, "generate", *options], stdout=out, check=True)
    events = pd.read_json(history, lines=True, convert_dates=False, dtype={"user_id": str})
    events["event_time"] = pd.to_datetime(events.event_time, unit="ms", utc=True)
    pd.concat([risk_labels(events), ctr_labels(events)]).to_csv(labels, index=False)

    # The scores are left out, since their models may not exist yet.
    sql = scratch / "features.sql"
    definitions = (HERE.parent / "features.sql").read_text()
    sql.write_text(re.sub(r",\s*PREDICT.*`", "", definitions))
    files = [f"--sql={sql}", f"--input={history}", f"--labels={labels}", f"--output={output}"]
    subprocess.run([FOOTFALL, "training-set", *files], check=True)
    return pd.read_parquet(output)


def split(rows: pd.DataFrame, task: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The last week is held out."""
    own = rows[rows.task == task]
    return own[own.as_of < END - 7 * DAY], own[own.as_of >= END - 7 * DAY]


def train_risk(train: pd.DataFrame, test: pd.DataFrame) -> None:
    inputs = train[RISK].to_numpy("float32")
    model = make_pipeline(
        SimpleImputer(strategy="constant", fill_value=0), StandardScaler(), LogisticRegression()
    ).fit(inputs, train.label.astype(int))
    exported = to_onnx(model, inputs[:1], options={"zipmap": False})
    (HERE / "risk.onnx").write_bytes(exported.SerializeToString())
    scores = model.predict_proba(test[RISK].to_numpy("float32"))[:, 1]
    print(f"risk.onnx: held-out AUC {roc_auc_score(test.label, scores):.3f}")


def train_ctr(train: pd.DataFrame, test: pd.DataFrame) -> None:
    model = XGBClassifier(n_estimators=30, max_depth=3, random_state=1)
    model.fit(train[CTR].to_numpy("float32"), train.label.astype(int))
    inputs = [("features", FloatTensorType([None, len(CTR)]))]
    exported = onnxmltools.convert_xgboost(model, initial_types=inputs)
    (HERE / "ctr.onnx").write_bytes(exported.SerializeToString())
    scores = model.predict_proba(test[CTR].to_numpy("float32"))[:, 1]
    print(f"ctr.onnx: held-out AUC {roc_auc_score(test.label, scores):.3f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rows = training_set(Path(scratch))
    train_risk(*split(rows, "risk"))
    train_ctr(*split(rows, "ctr"))


if __name__ == "__main__":
    main()

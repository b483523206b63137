"""The whole loop on Alibaba's UserBehavior log: will this user buy in the next 24 hours?

Usage: python sql/models/taobao.py UserBehavior.csv FOLDER [FOOTFALL]
It leaves will_buy.onnx in the folder, and scored.sql, which keeps that model's score current.
"""

import subprocess
import sys
from pathlib import Path

import pandas as pd
from export import export
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

SQL = Path(__file__).with_name("taobao.sql")
FOOTFALL = sys.argv[3] if len(sys.argv) > 3 else "bin/footfall"
DAYS = pd.date_range("2017-11-27", "2017-12-03", tz="Asia/Shanghai")
HELD_OUT = DAYS[-2]


def labels(log: Path) -> pd.DataFrame:
    """At each midnight, the users who have been seen, and whether each buys that day."""
    columns = ["user_id", "product_id", "category_id", "event_type", "seconds"]
    events = pd.read_csv(log, names=columns, dtype={"user_id": str}).dropna()
    time = pd.to_datetime(events.seconds, unit="s", utc=True)
    days = []
    for day in DAYS:
        users = events.user_id[time < day].drop_duplicates()
        that_day = time.between(day, day + pd.Timedelta(days=1), inclusive="left")
        buys = users.isin(events.user_id[that_day & (events.event_type == "buy")])
        days.append(pd.DataFrame({"user_id": users, "as_of": day, "buys": buys.astype(int)}))
    return pd.concat(days)


def training_set(sql: Path, log: Path, folder: Path) -> pd.DataFrame:
    output = folder / "set.parquet"
    files = [f"--sql={sql}", f"--input={log}", f"--labels={folder / 'labels.parquet'}"]
    subprocess.run([FOOTFALL, "training-set", *files, f"--output={output}"], check=True)
    return pd.read_parquet(output)


def main(log: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    labels(log).to_parquet(folder / "labels.parquet", index=False)
    rows = training_set(SQL, log, folder)
    features = [column for column in rows.columns if column.startswith("stat:")]
    train, test = rows[rows.as_of < HELD_OUT], rows[rows.as_of >= HELD_OUT]

    inputs = train[features].to_numpy("float32")
    model = RandomForestClassifier(100, max_depth=5, min_samples_leaf=30, random_state=1)
    model.fit(inputs, train.buys)
    (folder / "will_buy.onnx").write_bytes(export(model, inputs[:1]))

    arguments = ", ".join(name.removeprefix("stat:") for name in features)
    score = f"SELECT *, PREDICT('will_buy.onnx', {arguments}) AS `model:will_buy` FROM"
    (folder / "scored.sql").write_text(SQL.read_text().replace("SELECT * FROM", score))
    served = training_set(folder / "scored.sql", log, folder).loc[test.index, "model:will_buy"]

    gap = (served - model.predict_proba(test[features].to_numpy("float32"))[:, 1]).abs().max()
    best = max(features, key=lambda name: float(roc_auc_score(train.buys, train[name])))
    print(f"{len(train)} rows to train, {len(test)} held out, of which {test.buys.mean():.1%} buy")
    print(f"AUC of Footfall's scores: {roc_auc_score(test.buys, served):.3f}")
    print(f"AUC of {best} alone: {roc_auc_score(test.buys, test[best]):.3f}")
    print(f"Greatest difference from scikit-learn's own scores: {gap:.1e}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

"""Writes the test models beside this file, with Python's own predictions for some rows."""

from pathlib import Path

import numpy as np
import onnxmltools
import pandas as pd
from onnxmltools.convert.common.data_types import FloatTensorType
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

HERE = Path(__file__).parent
random = np.random.default_rng(1)
x = random.normal(size=(400, 2)).round(3).astype("float32")
city = random.choice(["ely", "york", "杭州"], 400)
y = (x[:, 0] - x[:, 1] + (city == "ely") + random.normal(size=400) > 0).astype(int)
whole = x.copy()
x[::5, 1] = np.nan
frame = pd.DataFrame({"city": city, "a": x[:, 0]})


def save(name, exported):
    (HERE / f"{name}.onnx").write_bytes(exported.SerializeToString())


def pipeline(labels):
    return make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression()).fit(x, labels)


plain, worded = pipeline(y), pipeline(np.where(y, "yes", "no"))
boosted = XGBClassifier(n_estimators=8, max_depth=3).fit(x, y)
line = LinearRegression().fit(whole, y)
columns = make_column_transformer((OneHotEncoder(), ["city"]), (StandardScaler(), ["a"]))
mixed = make_pipeline(columns, LogisticRegression()).fit(frame, y)

save("zipmap", to_onnx(worded, x[:1]))
save("tensor", to_onnx(plain, x[:1], options={"zipmap": False}))
save(
    "boosted",
    onnxmltools.convert_xgboost(boosted, initial_types=[("x", FloatTensorType([None, 2]))]),
)
save("line", to_onnx(line, x[:1]))
save("mixed", to_onnx(mixed, frame[:1]))

pd.DataFrame(
    {
        "city": city,
        "a": x[:, 0],
        "b": x[:, 1],
        "zipmap": worded.predict_proba(x)[:, 1],
        "tensor": plain.predict_proba(x)[:, 1],
        "boosted": boosted.predict_proba(x)[:, 1],
        "line": np.where(np.isnan(x[:, 1]), np.nan, line.predict(whole)),
        "mixed": mixed.predict_proba(frame)[:, 1],
    }
).head(30).to_csv(HERE / "predictions.csv", index=False)

# As Spark writes them, with 96-bit timestamps.
pd.DataFrame(
    {
        "User_ID": ["ann", "ann", None],
        "event_type": "buy",
        "event_time": pd.to_datetime(
            ["2024-03-09 10:00", "2024-03-10 10:00", "2024-03-10 11:00"], utc=True
        ),
        "price": [2.5, None, 1.0],
        "tags": [["a", None], [], None],
    }
).to_parquet(
    HERE / "events.parquet", use_deprecated_int96_timestamps=True, compression="zstd", index=False
)

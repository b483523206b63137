"""Writes forests that were trained with missing values, and Python's predictions for some rows."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[5] / "sql/models"))
from export import export  # noqa: E402

random = np.random.default_rng(1)
x = random.normal(size=(400, 2)).round(3).astype("float32")
city = random.choice(["ely", "york"], 400)
x[::5, 1] = np.nan
x[::7, 0] = np.nan
y = (np.nan_to_num(x, nan=-1).sum(axis=1) + random.normal(size=400) > 0).astype(int)
frame = pd.DataFrame({"city": city, "b": x[:, 1]})


def forest():
    return RandomForestClassifier(4, max_depth=3, random_state=1)


def after(step, inputs):
    steps = make_column_transformer(step, remainder="passthrough")
    return make_pipeline(steps, forest()).fit(inputs, y)


plain = forest().fit(x, y)
extra = ExtraTreesRegressor(4, max_depth=3, random_state=1).fit(x, y)
imputed = after((SimpleImputer(), [0]), x)
encoded = after((OneHotEncoder(), ["city"]), frame)

for name, exported in {
    "forest": to_onnx(plain, x[:1]).SerializeToString(),
    "forest_imputing_a": to_onnx(imputed, x[:1]).SerializeToString(),
    "forest_with_city": to_onnx(encoded, frame[:1]).SerializeToString(),
    "forest_kept": export(plain, x[:1]),
    "extra_kept": export(extra, x[:1]),
}.items():
    (HERE / f"{name}.onnx").write_bytes(exported)

pd.DataFrame(
    {
        "city": city,
        "a": x[:, 0],
        "b": x[:, 1],
        "forest": plain.predict_proba(x)[:, 1],
        "forest_imputing_a": imputed.predict_proba(x)[:, 1],
        "forest_with_city": encoded.predict_proba(frame)[:, 1],
        "forest_kept": plain.predict_proba(x)[:, 1],
        "extra_kept": extra.predict(x),
    }
).head(40).to_csv(HERE / "forests.csv", index=False)

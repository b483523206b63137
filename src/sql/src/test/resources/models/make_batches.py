"""Writes models for the tests of batches, classes and arrays, and Python's predictions for them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from onnx import TensorProto, helper, numpy_helper
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

HERE = Path(__file__).parent / "batches"
WIDTH = 11
random = np.random.default_rng(1)
x = random.normal(size=(300, WIDTH)).round(3).astype("float32")
value = x @ random.normal(size=WIDTH) / 3 + random.normal(size=300)
tier = np.array(["low", "mid", "high"])[np.digitize(value, [-0.5, 0.5])]
pair = np.stack([value, x[:, 0]], axis=1)

fitted = {
    "forest": RandomForestClassifier(12, max_depth=2, random_state=1).fit(x, tier),
    "classes": LogisticRegression().fit(x, tier),
    "binary": LogisticRegression().fit(x, value > 0),
    "linear": LinearRegression().fit(x, value),
    "two_targets": LinearRegression().fit(x, pair),
    "network": MLPRegressor(hidden_layer_sizes=[9], max_iter=2000, random_state=1).fit(x, value),
}
expected = {"inputs": x[:6].astype(float).round(3).tolist()}
for name, model in fitted.items():
    (HERE / f"{name}.onnx").write_bytes(to_onnx(model, x[:1]).SerializeToString())
    scores = getattr(model, "predict_proba", model.predict)(x[:6])
    expected[name] = (scores[:, 1] if name == "binary" else scores).round(6).tolist()
(HERE / "expected.json").write_text(json.dumps(expected) + "\n")

# Its encoder refuses every city but these, and skl2onnx declares one number for its two.
frame = pd.DataFrame({"city": ["ely", "york"], "a": np.zeros(2, "float32")})
encoder = make_column_transformer((OneHotEncoder(), ["city"]), remainder="passthrough")
cities = make_pipeline(encoder, LinearRegression()).fit(frame, [[1, 2], [3, 4]])
(HERE / "cities.onnx").write_bytes(to_onnx(cities, frame[:1]).SerializeToString())


def floats(name, *shape):
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


def node(operator, inputs, output="y", **attributes):
    return helper.make_node(operator, inputs.split(), [output], **attributes)


def save(name, inputs, nodes, output=None, **constants):
    output = output or helper.make_tensor_value_info("y", TensorProto.FLOAT, None)
    weights = [numpy_helper.from_array(array, key) for key, array in constants.items()]
    graph = helper.make_graph(nodes, name, inputs, [output], weights)
    sets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    model = helper.make_model(graph, opset_imports=sets, ir_version=8)
    (HERE / f"{name}.onnx").write_bytes(model.SerializeToString())


wide, two = [floats("x", None, WIDTH)], [floats("x", None, 2)]
matrix = random.normal(size=(WIDTH, 5)).astype("float32")
save("matmul", wide, [node("MatMul", "x w", "m"), node("Exp", "m")], w=matrix)
save("sum", wide, [node("ReduceSum", "x axes")], axes=np.array([1]))
save("centred", wide, [node("ReduceMean", "x", "mean", axes=[0]), node("Sub", "x mean")])

# Each of these four gives 10 * a + b.
digits = np.array([[10], [1]], "float32")
save("one_row", [floats("x", 1, 2)], [node("MatMul", "x w")], w=digits)
save("no_batch", [floats("x", 2)], [node("MatMul", "x w")], w=digits)
flat = [node("Reshape", "x shape", "row"), node("MatMul", "row w")]
save("reshaped", two, flat, shape=np.array([1, -1]), w=digits)
columns = [node("Mul", "a ten", "tens"), node("Add", "tens b")]
save("columns", [floats("a", None), floats("b", None)], columns, ten=digits[0])

save("open", [floats("x", None, None)], [node("Identity", "x")])
save("sigmoids", two, [node("Sigmoid", "x")])
save("softmax", two, [node("Softmax", "x")])
save("towers", [floats("u", None, 2), floats("v", None, 2)], [node("Concat", "u v", axis=1)])

# The texts of a batch shift each other's scores, and empty texts do not.
city = helper.make_tensor_value_info("city", TensorProto.STRING, [None, 1])
codes = {"keys_strings": ["ely", "york"], "values_floats": [4.0, 8.0]}
shift = [
    node("LabelEncoder", "city", "code", domain="ai.onnx.ml", **codes),
    node("ReduceMean", "code", "mean", axes=[0]),
    node("Sub", "code mean", "shift"),
    node("Add", "a shift"),
]
save("centred_text", [city, floats("a", None, 1)], shift)

ids = [helper.make_tensor_value_info("id", TensorProto.INT64, [None, 1])]
halves = np.arange(1000, dtype="float32") / 2
save("lookup", ids, [node("Gather", "table id")], table=halves)
save("elements", ids, [node("GatherElements", "table id")], table=halves.reshape(-1, 1))

scalar = helper.make_tensor_type_proto(TensorProto.FLOAT, [])
maps = helper.make_sequence_type_proto(helper.make_map_type_proto(TensorProto.INT64, scalar))
unsorted = [node("ZipMap", "x", domain="ai.onnx.ml", classlabels_int64s=[300, -1, 20])]
save("unsorted", [floats("x", None, 3)], unsorted, helper.make_value_info("y", maps))

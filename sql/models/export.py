"""Exports a scikit-learn model to ONNX so that it scores missing values as it does in Python.

skl2onnx leaves out which way each split of a decision tree, a random forest or extra trees sends
a NaN (onnx/sklearn-onnx#1253). This puts that back:

    from export import export
    Path("model.onnx").write_bytes(export(model, inputs[:1]))
"""

from numpy.typing import ArrayLike
from skl2onnx import to_onnx
from sklearn.base import BaseEstimator
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.pipeline import Pipeline
from sklearn.tree import BaseDecisionTree

FORESTS = (ExtraTreesClassifier, ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor)


def export(model: BaseEstimator, example: ArrayLike, **options: object) -> bytes:
    """The ONNX file of a model or a pipeline. The other arguments are those of `to_onnx`."""
    exported = to_onnx(model, example, **options)
    trees = _trees(model)
    nodes = [node for node in exported.graph.node if node.op_type.startswith("TreeEnsemble")]
    if trees:
        if len(nodes) != 1:
            raise ValueError("Only a pipeline's last step may have trees.")
        attributes = {attribute.name: attribute for attribute in nodes[0].attribute}
        places = zip(
            attributes["nodes_treeids"].ints, attributes["nodes_nodeids"].ints, strict=True
        )
        left = [tree.tree_.missing_go_to_left for tree in trees]
        attributes["nodes_missing_value_tracks_true"].ints[:] = [int(left[t][n]) for t, n in places]
        # Tells Footfall that the directions are meant, even if all of them are "right".
        exported.metadata_props.add(key="footfall.missing-values", value="kept")
    return bytes(exported.SerializeToString())


def _trees(model: BaseEstimator) -> list[BaseDecisionTree]:
    if isinstance(model, Pipeline):
        return _trees(model[-1])
    if isinstance(model, FORESTS):
        return list(model.estimators_)
    return [model] if isinstance(model, BaseDecisionTree) else []

"""Runs the distribution's `check`, `compute` and `training-set`, from and to data frames.

Frames go to the command and come back as Parquet files in a temporary folder. The command reports
through its `--json` messages. pandas and pyarrow are imported only when a frame is needed.
"""

from footfall.batch._calls import check, compute, training_set
from footfall.batch._command import executable
from footfall.batch._description import Definitions, RequestView, Table, View
from footfall.batch._progress import Progress

__all__ = [
    "Definitions",
    "Progress",
    "RequestView",
    "Table",
    "View",
    "check",
    "compute",
    "executable",
    "training_set",
]

"""The compute engine, which is only there to say why there is nothing to materialize."""

from typing import Any, Literal, NoReturn

from feast.infra.compute_engines.base import ComputeEngine
from feast.repo_config import FeastConfigBaseModel

from footfall.feast._store import refuse_writes


class FootfallEngineConfig(FeastConfigBaseModel):
    """The `batch_engine` section of feature_store.yaml."""

    type: Literal["footfall.feast.FootfallEngine"] = "footfall.feast.FootfallEngine"


class FootfallEngine(ComputeEngine):
    """Refuses `feast materialize`. Feast's own engine would first fail on the views' sources."""

    def materialize(self, *arguments: Any, **named: Any) -> NoReturn:
        refuse_writes()

    def update(self, *arguments: Any, **named: Any) -> None:
        """Does nothing, because the engine has no resources."""

    def teardown_infra(self, *arguments: Any, **named: Any) -> None:
        """Does nothing, because the engine has no resources."""

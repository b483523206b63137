"""Lets Feast read Footfall's views. `footfall feast` writes a repository that uses these."""

from footfall.feast._engine import FootfallEngine, FootfallEngineConfig
from footfall.feast._store import FootfallOnlineStore, FootfallOnlineStoreConfig

__all__ = [
    "FootfallEngine",
    "FootfallEngineConfig",
    "FootfallOnlineStore",
    "FootfallOnlineStoreConfig",
]

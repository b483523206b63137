"""Reads Footfall's features over HTTP, and computes them from data frames."""

from footfall.errors import FootfallError

__all__ = [
    "FootfallError",
]

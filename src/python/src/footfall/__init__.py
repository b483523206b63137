"""Reads Footfall's features over HTTP, and computes them from data frames."""

from footfall.async_client import AsyncClient, AsyncPages
from footfall.batch import Progress, check, compute, training_set
from footfall.catalogue import Feature, RequestView, View
from footfall.client import Client, Pages
from footfall.errors import FootfallError
from footfall.records import AnswerRow, Event, InputStatus, KeyedRow, Profile, Status
from footfall.results import Answer, Events, KeyedRows, Profiles

__all__ = [
    "Answer",
    "AnswerRow",
    "AsyncClient",
    "AsyncPages",
    "Client",
    "Event",
    "Events",
    "Feature",
    "FootfallError",
    "InputStatus",
    "KeyedRow",
    "KeyedRows",
    "Pages",
    "Profile",
    "Profiles",
    "Progress",
    "RequestView",
    "Status",
    "View",
    "check",
    "compute",
    "training_set",
]

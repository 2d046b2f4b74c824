"""Simulated ad-spend worlds with known truth, for scoring models and their explanations."""

from importlib import import_module
from typing import Any

from adworlds import source  # noqa: F401  It must read the code before any of it is loaded.

# Each name is imported on first use: the modelling libraries take seconds to load.
_HOMES = {
    "Adstock": "models.transformers",
    "Hill": "models.transformers",
    "InputError": "errors",
    "Reading": "readings.reading",
    "analyze": "api.analyze",
    "compare": "api.compare",
    "describe": "study.description",
    "draw_graph": "api.show",
    "show": "api.show",
    "reproduce": "api.reproduce",
    "random_world": "study.random_worlds",
    "MediaMixModel": "models.media_mix.estimator",
    "Saturation": "models.transformers",
    "explain": "shapley.explanation",
    "load_graph": "graph.file",
    "load_world": "world.world",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'adworlds' has no attribute {name!r}")
    return getattr(import_module(f"adworlds.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""Simulated ad-spend worlds with known truth, for scoring models and their explanations."""

import lazy_loader

from adworlds import source  # noqa: F401  It must read the code before any of it is loaded.

# The names are those of __init__.pyi. Each is imported on first use: the modelling libraries take seconds to load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

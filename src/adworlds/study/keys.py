"""The key of a piece of work: a hash of everything that its result depends on, and of nothing else."""

import json
from dataclasses import asdict
from functools import partial
from hashlib import sha256
from types import FunctionType

import pandas as pd

from adworlds.study.file import Study
from adworlds.study.methods import Arm
from adworlds.study.probes.probe import ProbeOptions
from adworlds.study.versions import versions
from adworlds.world.world import World

# Keys of a world file that only dress the figures.
_DRESS = {"description", "currency", "labels"}


def key_of(*things: object) -> str:
    """Functions, models and readings count by name. Their code is in `versions`, if they are our own, and
    else in their arm."""
    return _hash(versions(), *things)


def design_of(study: Study) -> str:
    """A hash of what a study's files say about its tables. It leaves out the code, the paths and any key at
    its default, so that it holds on another machine and in a later release."""
    drawn = study.settings.random_worlds
    worlds = {
        name: world.settings.model_dump(mode="json", exclude=_DRESS, exclude_defaults=True)
        for name, world in ({} if drawn else study.worlds).items()
    }
    apart = {"description", "figures", "worlds"}
    return _hash(study.settings.model_dump(mode="json", exclude=apart, exclude_defaults=True), worlds)


def _hash(*things: object) -> str:
    return sha256(json.dumps(things, default=_described).encode()).hexdigest()[:32]


def _described(thing: object) -> object:
    match thing:
        case World():
            # Notes and failures quote the path.
            return str(thing.path), thing.settings.model_dump(mode="json", exclude=_DRESS)
        case Arm():
            return (
                thing.features,
                thing.model,
                thing.readings,
                thing.bootstrap,
                thing.code,
                thing.tests,
                thing.noise,
            )
        case ProbeOptions():
            return asdict(thing)
        case pd.DataFrame() | pd.Series():
            return thing.to_csv()
        case partial():
            return thing.func, thing.args, thing.keywords
        case FunctionType():
            return thing.__module__, thing.__qualname__
    raise TypeError(f"a {type(thing).__name__} cannot be part of a key")

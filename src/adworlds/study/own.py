"""A user's own models and readings, given in Python or in a plugin file."""

import sys
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from adworlds.errors import InputError
from adworlds.files.settings import listed
from adworlds.readings.reading import Reading

# Names of ours; or names mapped to the user's own objects, with None for one of ours.
Choice = Sequence[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Chosen:
    """The models, or the readings, that the caller `asked` for, and those that a plugin file has."""

    asked: dict[str, Any] | None = None
    plugged: dict[str, Any] = field(default_factory=dict)

    @property
    def own(self) -> dict[str, Any]:
        pairs = (*self.plugged.items(), *(self.asked or {}).items())
        return {name: each for name, each in pairs if each is not None}

    def names(self, default: Sequence[str] = ()) -> list[str]:
        """All of the plugin's are added, unless some of its own are asked for by name."""
        names = list(default if self.asked is None else self.asked)
        picks = self.asked and any(self.plugged.get(name) is not None for name in names)
        return names if picks else list(dict.fromkeys([*names, *self.plugged]))


@dataclass(frozen=True)
class Own:
    """`code` is the hash of the `plugin` file, or None if some object came another way and so cannot be keyed."""

    models: Chosen = Chosen()
    readings: Chosen = Chosen()
    plugin: Path | None = None
    code: str | None = None

    @classmethod
    def of(cls, models: Choice | None, readings: Choice | None, plugin: str | Path | None) -> Own:
        path = None if plugin is None else Path(plugin)
        source, *plugged = (b"", {}, {}) if path is None else _loaded(path)
        asked = [_mapping(models), _mapping(readings)]
        in_memory = any(value is not None for each in asked for value in (each or {}).values())
        code = None if in_memory else sha256(source).hexdigest()
        own = cls(Chosen(asked[0], plugged[0]), Chosen(asked[1], plugged[1]), path, code)
        for name, model in own.models.own.items():
            is_regressor = all(hasattr(model, method) for method in ("fit", "predict", "get_params"))
            if isinstance(model, type) if is_regressor else not callable(model):
                raise InputError(
                    f"model {name!r} should be a scikit-learn regressor, such as Ridge(), or a function"
                )
        for name, reading in own.readings.own.items():
            if not isinstance(reading, Reading) or (reading.response is None) == (reading.rule is None):
                raise InputError(
                    f"reading {name!r} should be an adworlds.Reading, with either a response or a rule"
                )
        return own


def _mapping(choice: Choice | None) -> dict[str, Any] | None:
    if choice is None:
        return None
    return dict(choice) if isinstance(choice, Mapping) else dict.fromkeys(listed(choice))


def _loaded(plugin: Path) -> tuple[bytes, dict[str, Any], dict[str, Any]]:
    """The file, its models and its readings. It is a module only while it runs, so its code travels whole."""
    try:
        source = plugin.read_bytes()
    except OSError as error:
        raise InputError(f"{plugin}: cannot be read: {error.strerror}") from None
    module = sys.modules["adworlds_plugin"] = ModuleType("adworlds_plugin")
    module.__file__ = str(plugin)
    try:
        exec(compile(source, plugin, "exec"), vars(module))
    except Exception as error:
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == str(plugin)
        ]
        place = f", line {lines[-1]}" if lines else ""
        raise InputError(f"{plugin}{place}: {type(error).__name__}: {error}") from None
    finally:
        del sys.modules[module.__name__]
    models, readings = found = [vars(module).get(name, {}) for name in ("models", "readings")]
    if not any(found) or not all(
        isinstance(each, Mapping) and all(isinstance(key, str) for key in each) for each in found
    ):
        raise InputError(
            f'{plugin}: should define `models` or `readings` by name, as in: models = {{"ridge": Ridge()}}'
        )
    return source, dict(models), dict(readings)

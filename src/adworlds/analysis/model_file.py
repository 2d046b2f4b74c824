"""A fitted model from a file in XGBoost's or LightGBM's own format. Neither can hold code."""

from pathlib import Path
from typing import Any

from adworlds.errors import InputError

MAX_BYTES = 500_000_000
_PICKLES = (".pkl", ".pickle", ".joblib", ".sav", ".dill")
_HOW = (
    "save it with XGBoost's model.save_model('model.json') or LightGBM's model.booster_.save_model('model.txt'), "
    "or pass the model itself to adworlds.analyze in Python"
)


def load_model(path: Path) -> Any:
    """The first bytes tell the format."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"is larger than the limit of {MAX_BYTES // 10**6} MB for a model")
    content = content.removeprefix(b"\xef\xbb\xbf")
    if content.startswith((b"tree\n", b"tree\r\n")):
        return _lightgbm(content.decode(errors="replace").replace("\r\n", "\n"))
    if content.startswith(b"{") and b"learner" in content:
        return _xgboost(content)
    if content.startswith(b"\x80") or path.suffix.lower() in _PICKLES:
        raise InputError(f"is a pickle, which could run any code, and is never opened; {_HOW}")
    raise InputError(f"is not a model in XGBoost's or LightGBM's own format; {_HOW}")


def _xgboost(content: bytes) -> Any:
    from xgboost.core import Booster
    from xgboost.sklearn import XGBRegressor

    try:
        booster = Booster(model_file=bytearray(content))
    except ValueError:
        raise InputError("cannot be read as an XGBoost model; save it again") from None
    # The file of a model that stopped early holds later rounds too, which only this class leaves out.
    best = booster.attr("best_iteration")
    if best is None or "classifier" in (booster.attr("scikit_learn") or ""):
        return booster
    model = XGBRegressor(enable_categorical=True)
    model.load_model(bytearray(content))
    return model


def _lightgbm(text: str) -> Any:
    try:
        import lightgbm
    except ImportError:
        raise InputError("is a LightGBM model; run `pip install lightgbm` to read it") from None
    damaged = InputError("cannot be read as a LightGBM model; save it again")
    if "\nend of trees" not in text or ("\nparameters:" in text and "\nend of parameters" not in text):
        raise damaged
    # Given their sizes, LightGBM reads the trees in threads, where a damaged one ends the process.
    lines = (line for line in text.split("\n") if not line.startswith("tree_sizes="))
    try:
        return lightgbm.Booster(model_str="\n".join(lines))
    except lightgbm.basic.LightGBMError, ValueError:
        raise damaged from None

"""Models such as a marketing team might have fitted to a table, drawn at random."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xgboost as xgb

from adworlds import transforms
from adworlds.data.dataset import Dataset
from adworlds.graph.features import FEATURE_SETS, feature_set

HISTORIES = ("none", "lags", "adstock")
# XGBoost's settings, and its rounds.
TUNINGS: dict[str, tuple[dict[str, Any], int]] = {
    "default": ({}, 100),
    "shallow": ({"max_depth": 3, "eta": 0.08, "subsample": 0.8, "min_child_weight": 5}, 150),
    "monotone": ({"max_depth": 2, "eta": 0.1}, 150),
}


@dataclass(frozen=True)
class TeamModel:
    """Every choice is drawn with equal chances, and without a look at the data or the world."""

    features: str
    history: str
    tuning: str
    calendar: bool
    log: bool
    seed: int

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> TeamModel:
        features, history, tuning = (str(rng.choice([*each])) for each in (FEATURE_SETS, HISTORIES, TUNINGS))
        return cls(
            features, history, tuning, rng.random() < 0.5, rng.random() < 0.5, int(rng.integers(2**31))
        )

    def fitted(self, data: Dataset) -> tuple[xgb.Booster, pd.DataFrame]:
        """The model and its features: two lags beside each channel, or in its place an adstock at a guessed decay."""
        rng, media = np.random.default_rng(self.seed), {}
        for channel in data.channels:
            spend = data.table[channel]
            if self.history == "adstock":
                media[f"{channel}_adstock"] = transforms.adstock(
                    spend.to_numpy(), rng.uniform(0.3, 0.7), before=0
                )
            else:
                lags = (1, 2) if self.history == "lags" else ()
                media |= {channel: spend} | {f"{channel}_lag{lag}": spend.shift(lag) for lag in lags}
        X = pd.DataFrame(media).join(data.table[[*feature_set(data.graph, self.features).controls]])
        if self.calendar:
            X = X.assign(month=data.table[data.settings.date].dt.month, trend=data.periods)
        settings, rounds = TUNINGS[self.tuning]
        settings = settings | {"nthread": 1, "seed": self.seed, "max_bin": 64}
        if self.tuning == "monotone":
            settings["monotone_constraints"] = dict.fromkeys(media, 1)
        target = np.log(data.y) if self.log else data.y
        return xgb.train(settings, xgb.DMatrix(X, target, nthread=1), rounds), X

"""Writes lime_key.json. It needs `pip install lime==0.2.0.1`, which nothing else here does."""

import json
from pathlib import Path

import numpy as np

TABLE = np.random.default_rng(0).normal([10, 40, 5], [2, 8, 1], (120, 3)).round(2)
ROWS, DRAWS = TABLE[:6], 200_000


def bumpy(x):
    return 8 * np.tanh(x[:, 0] / 2 - 5) + x[:, 1] * x[:, 2] / 10 + 3 * (x[:, 2] > 5)


def stepped(x):
    """Constant within quartiles, so that it does not matter how values are drawn within one."""
    return bumpy(
        TABLE.min(axis=0) + 2 * (x[:, None] > np.quantile(TABLE, (0.25, 0.5, 0.75), axis=0)).sum(axis=1)
    )


def weights(predict, **options):
    from lime.lime_tabular import LimeTabularExplainer

    explainer = LimeTabularExplainer(TABLE, mode="regression", random_state=0, **options)
    found = (explainer.explain_instance(row, predict, num_samples=DRAWS) for row in ROWS)
    return [[round(weight, 4) for _, weight in sorted(each.local_exp[1])] for each in found]


if __name__ == "__main__":
    key = {
        "unbinned": weights(bumpy, discretize_continuous=False),
        "binned": weights(bumpy),
        "binned_steps": weights(stepped),
    }
    Path(__file__).with_suffix(".json").write_text(json.dumps(key) + "\n", "utf-8")

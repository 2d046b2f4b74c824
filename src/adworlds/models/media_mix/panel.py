"""The relative sizes of a panel's groups."""

from dataclasses import replace

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.models.media_mix.fit import Form, MediaMixFit


def best_sized(table: pd.DataFrame, target: Array, form: Form) -> MediaMixFit:
    """The fit with the lowest BIC, of those whose groups are equal, or sized as their outcome or their spend."""
    if not form.group:
        return MediaMixFit(table, target, form)
    measures = (np.ones(len(table)), np.abs(target), table[list(form.channels)].abs().sum(axis=1).to_numpy())
    means = [np.array([measure[rows].mean() for rows in form.series(table)]) for measure in measures]
    forms = [replace(form, sizes=tuple(mean / mean.mean())) for mean in means if mean.all()]
    return min((MediaMixFit(table, target, each) for each in forms), key=lambda fit: fit.criterion)

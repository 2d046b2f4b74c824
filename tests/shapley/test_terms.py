"""A media-mix model that is not additive is explained term by term, with the values of the whole game."""

import numpy as np
import pandas as pd
import pytest

from adworlds import MediaMixModel, explain
from adworlds.models.media_mix.fit import MediaMixFit


def fitted(kind, channels=2, rows=80):
    """A baseline whose parts multiply, in one series or in three groups."""
    rng, names, tables = np.random.default_rng(0), [f"c{each}" for each in range(channels)], []
    for size in range(1, 2 if kind == "series" else 4):
        table = pd.DataFrame(size * rng.uniform(0, 100, (rows, channels)), columns=names)
        price = rng.normal(0, 1, rows)
        baseline = (
            size * 1000 * np.exp(1.5 * np.arange(rows) / rows - 0.1 * price + rng.normal(0, 0.01, rows))
        )
        sales, dates = baseline + table.sum(axis=1), pd.date_range("2021-01-04", periods=rows, freq="7D")
        tables.append(table.assign(price=price, date=dates, geo=f"g{size}", sales=sales))
    X = pd.concat(tables, ignore_index=True).drop(columns={"series": "geo", "undated": "date"}.get(kind, []))
    y = X.pop("sales")
    model = MediaMixModel(names, group=None if kind == "series" else "geo").fit(X, y)
    assert not model.fit_.additive
    return model, X


@pytest.mark.parametrize("kind", ["series", "panel", "undated"])
@pytest.mark.parametrize(
    "options", [{}, {"interactions": True}, {"players": {"both": ["c0", "price"]}}], ids=str
)
def test_the_terms_give_the_values_of_the_whole_game(kind, options, monkeypatch):
    model, X = fitted(kind)
    found = explain(model, X, **options)
    monkeypatch.setattr(MediaMixFit, "terms", lambda self: ())
    whole = explain(model, X, **options)
    np.testing.assert_allclose(found.values, whole.values, atol=1e-7)
    np.testing.assert_allclose(found.base_values, whole.base_values)


@pytest.mark.parametrize("kind", ["series", "panel"])
def test_many_channels_are_still_exact_and_add_up(kind):
    # As one game, this would be sampled, or refused as too much work.
    model, X = fitted(kind, channels=14, rows=156)
    found = explain(model, X)
    np.testing.assert_allclose(found.values.sum(axis=1) + found.base_values, model.predict(X))
    assert found.error_std is None

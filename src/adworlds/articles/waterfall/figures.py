"""A forecast's waterfall, and how its bars compare with what the price and the promotion really do."""

from functools import partial

import pandas as pd

from adworlds.report import names
from adworlds.report.figures.charts import INTERVALS, dots, signed, waterfall_steps
from adworlds.report.style import Drawing, colour, facets, finished, panels, truth_as
from adworlds.study.run import Results
from adworlds.world.world import load_world

_QUESTIONS = {
    ("price_vs_average", "price"): "Price bar, against\nthe average price",
    ("promotion_vs_none", "promo"): "Promotion bar,\nagainst no promotion",
    ("promotion_vs_average", "promo"): "Promotion bar,\nagainst an average week",
    ("promotion_vs_average", "promo price leaflets"): "With price and leaflets,\nagainst an average week",
}
_INPUTS = {"price": "${:.2f}", "promo": "on", "season": "{:+.2f}"}


def figures(results: Results) -> dict[str, Drawing]:
    tables = results.tables
    week = _week(tables["forecast"], tables["week"].query("kind == 'tree_path'"))
    return {"one_week": week, "gaps": _gaps(tables["waterfall"])}


def _questions(table: pd.DataFrame) -> list[str]:
    return [_QUESTIONS[key] for key in zip(table["question"], table["bars"], strict=True)]


def _week(forecast: pd.DataFrame, answers: pd.DataFrame) -> Drawing:
    settings, first = load_world("retail_demand").settings, forecast.iloc[0]
    bars = forecast.sort_values("value", key=abs, ascending=False)
    inputs = [_INPUTS.get(row.player, "${:,.0f}").format(row.input) for row in bars.itertuples()]
    labels = (bars["player"].map(partial(names.node, settings)) + " " + inputs).str.replace("-", "−")
    figure, (steps, effects) = panels(2, 2, 3.4, width_ratios=[3, 2])
    waterfall_steps(steps, bars["value"].set_axis(labels), first["base"])
    steps.axvline(first["true_mean"], **truth_as("Truth"))
    steps.set(title=f"The forecast for the week of {first['date']:%Y-%m-%d}", xlabel="Units sold")
    read = answers.assign(label=_questions, mean=answers["estimate"], mean_mcse=0)
    looks = {"xgboost": {"color": colour("xgboost"), "label": "Read from the waterfall"}}
    dots(effects, read, looks, title="What each really does", xlabel="Units gained")
    price, promotion = (
        read.set_index("question").loc[name] for name in ("price_vs_average", "promotion_vs_none")
    )
    title = (
        f"The waterfall gives the price {signed(price['mean'])} units and the promotion "
        f"{signed(promotion['mean'])}; they truly bring {signed(price['truth'])} and {signed(promotion['truth'])}"
    )
    caption = (
        "Tree-path values of XGBoost for a promotion week, drawn at random after its training rows, in the first data "
        "set. The promotion's true effect includes that of the price cut and the leaflets that come with it."
    )
    return finished(figure, pd.concat([bars, answers]), title, caption)


def _gaps(table: pd.DataFrame) -> Drawing:
    owners = table["model"].map({"xgboost": "XGBoost", "truth": "The world itself"})
    table = table.assign(label=owners + ", " + table["kind"].map(names.KINDS).str.lower())
    looks = {
        "xgboost": {"color": colour("xgboost"), "label": "Bar of the model"},
        "truth": {"color": colour("truth"), "label": "Bar with no model error"},
    }
    figure, questions = facets(
        table.assign(question=_questions), "question", 2, 2.2, sharex=True, sharey=True
    )
    for panel, question, rows in questions:
        dots(panel, rows, looks, title=question)
    for panel in figure.axes[-2:]:
        panel.set_xlabel("Units gained in the week")
    price, promotion, *_ = (row for _, row in table[table["kind"] == "tree_path"].iterrows())
    title = (
        f"On average, the usual waterfall shows {promotion['mean'] / promotion['truth']:.0%} of what the "
        f"promotion does and {price['mean'] / price['truth']:.0%} of what the price does; in one week, the "
        f"price bar is off by {price['distance'] / price['truth']:.0%}"
    )
    caption = f"One promotion week of the fourth year, drawn at random in each replicate. {INTERVALS}"
    return finished(figure, table, title, caption)

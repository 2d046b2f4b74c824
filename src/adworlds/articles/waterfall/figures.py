"""A forecast's waterfall, and how its bars compare with what the price and the promotion really do."""

from typing import Any

import pandas as pd

from adworlds.report import names
from adworlds.report.figures.charts import INTERVALS, dots, signed, waterfall_steps
from adworlds.report.style import Drawing, colour, finished, legend, panels, truth_as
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
    week, table = (
        each.assign(
            question_name=[_QUESTIONS[key] for key in zip(each["question"], each["bars"], strict=True)]
        )
        for each in (results.tables["week"], results.tables["waterfall"])
    )
    return {
        "one_week": _week(results.tables["forecast"], week[week["kind"] == "tree_path"]),
        "gaps": _gaps(table),
    }


def _week(forecast: pd.DataFrame, answers: pd.DataFrame) -> Drawing:
    settings, first = load_world("retail_demand").settings, forecast.iloc[0]
    bars = forecast.sort_values("value", key=abs, ascending=False)
    labels = [
        f"{names.node(settings, row.player)} {_INPUTS.get(row.player, '${:,.0f}').format(row.input)}".replace(
            "-", "−"
        )
        for row in bars.itertuples()
    ]
    figure, (steps, effects) = panels(2, 2, 3.4, width_ratios=[3, 2])
    waterfall_steps(steps, bars["value"].set_axis(labels), first["base"])
    steps.axvline(first["true_mean"], **truth_as("Truth"))
    steps.set(title=f"The forecast for the week of {first['date']:%Y-%m-%d}", xlabel="Units sold")
    read = answers.assign(label=answers["question_name"], mean=answers["estimate"], mean_mcse=0)
    dots(
        effects, read, "model", {"xgboost": {"color": colour("xgboost"), "label": "Read from the waterfall"}}
    )
    effects.set(title="What each really does", xlabel="Units gained")
    legend(figure, [steps, effects])
    price, promotion = (
        read[read["question"] == name].iloc[0] for name in ("price_vs_average", "promotion_vs_none")
    )
    title = (
        f"The waterfall gives the price {signed(price['mean'])} units and the promotion "
        f"{signed(promotion['mean'])}; they truly bring {signed(price['truth'])} and {signed(promotion['truth'])}"
    )
    caption = (
        "Tree-path values of XGBoost for a promotion week, drawn at random after its training rows, in the first data "
        "set. The promotion's true effect includes that of the price cut and the leaflets that come with it."
    )
    return finished(figure, pd.concat([bars, answers.drop(columns="question_name")]), title, caption)


def _gaps(table: pd.DataFrame) -> Drawing:
    owners = table["model"].map({"xgboost": "XGBoost", "truth": "The world itself"})
    table = table.assign(label=owners + ", " + table["kind"].map(names.KINDS).str.lower())
    looks: dict[str, dict[str, Any]] = {
        "xgboost": {"color": colour("xgboost"), "label": "Bar of the model"},
        "truth": {"color": colour("truth"), "label": "Bar with no model error"},
    }
    figure, axes = panels(len(_QUESTIONS), 2, 2.2, sharex=True, sharey=True)
    for panel, (question, rows) in zip(axes, table.groupby("question_name", sort=False), strict=True):
        dots(panel, rows, "model", looks)
        panel.set_title(question)
    for panel in axes[-2:]:
        panel.set_xlabel("Units gained in the week")
    legend(figure, axes)
    usual = table[table["kind"] == "tree_path"]
    price, promotion, *_ = (row for _, row in usual.iterrows())
    title = (
        f"On average, the usual waterfall shows {promotion['mean'] / promotion['truth']:.0%} of what the "
        f"promotion does and {price['mean'] / price['truth']:.0%} of what the price does; in one week, the "
        f"price bar is off by {price['distance'] / price['truth']:.0%}"
    )
    caption = f"One promotion week of the fourth year, drawn at random in each replicate. {INTERVALS}"
    return finished(figure, table.drop(columns=["question_name"]), title, caption)

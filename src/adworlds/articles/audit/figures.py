"""The audit's price of each SHAP plot's budget, against its true gain."""

from adworlds.articles.audit.tables import CLEAR
from adworlds.report import names
from adworlds.report.style import GREY, Drawing, colour, finished, panels
from adworlds.study.run import Results


def figures(results: Results) -> dict[str, Drawing]:
    table = results.tables["models"].query("identified").dropna(subset="gain_pct")
    figure, both = panels(2, 2, 3.0)
    for axes, (problem, rows) in zip(both, table.groupby("problem"), strict=True):
        axes.axvspan(-CLEAR, CLEAR, color="#ECECEC", label="Neither clearly loses nor gains")
        axes.axline((0, 0), slope=1, color="black", linewidth=0.8, label="Truth")
        axes.axhline(0, color=GREY, linewidth=0.8)
        for passed, label, shade in ((1, "Passed", colour("recommended")), (0, "Flagged", colour("xgboost"))):
            own = rows[rows["budget"] == passed]
            axes.scatter(own["gain_pct"], own["priced_pct"], s=8, color=shade, label=label)
        axes.set(title=f"With {names.PROBLEMS[str(problem)]}", xlabel="True gain over keeping (% of spend)")
    both[0].set_ylabel("The audit's price (% of spend)")
    rates = results.tables["rates"].set_index(["worlds", "problem", "verdict"])
    flagged, passed = rates.loc["identified", "fixed", "budget"][["flagged", "passed"]]
    title = (
        f"With a fixed total and no hidden demand, the audit flags {flagged:.0%} of the budgets that clearly lose, "
        f"and passes {passed:.0%} of those that clearly gain"
    )
    caption = "A dot is one model's budget, by the slopes of its SHAP plot, in a world with no hidden demand."
    shown = table[["world", "model", "problem", "gain_pct", "priced_pct", "budget"]]
    return {"prices": finished(figure, shown, title, caption)}

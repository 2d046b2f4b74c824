"""A commented copy of a world file, for its new owner to edit."""

import re

_HEADER = """\
# A world for adworlds. Its graph is read from the names in the equations under `nodes`.
# Check it:  adworlds show THIS_FILE      Score every method:  adworlds compare THIS_FILE --out DIR
"""
_COMMENTS = {
    "description": "The lesson, in a sentence.",
    "start": "The first row's date. Without it, rows have no dates.",
    "frequency": "daily, weekly or monthly.",
    "periods": "Periods in each simulated data set.",
    "channels": "The nodes that a budget sets, in money.",
    "outcome": "The node that the spend is meant to move.",
    "hidden": "Nodes that are simulated, but never shown to a model.",
    "margin": "Profit for each unit of the outcome.",
    "step": "The extra spend behind the ATE. By default, 10% of each channel's expected spend.",
    "bounds": "How far a budget may scale each channel.",
    "today": "Today's spend is that of this many last periods, or of all.",
    "group": "The column that names each unit of a panel.",
    "groups": "The units of a panel, each with its own values of any parameters.",
    "shared": "Nodes whose noise is the same in every group.",
    "analyst_graph": "The parents that models are told of, in place of the true ones.",
    "currency": "Shown in figures.",
    "labels": "Display names for figures.",
    "parameters": "Named constants, which a study can sweep.",
    "nodes": """One equation a node, in any order: + - * / **, comparisons, and these functions.
  Noise:     normal(mean, sd)  lognormal(median, sigma)  gamma(mean, cv)  uniform(low, high)
             bernoulli(p)  poisson(mean)  student(mean, scale, df)
             ar1(rho, sd)  walk(sd)  held(periods, sd, first=0)
  Memory:    adstock(x, decay, length=None, delay=0)  lag(x, k=1). Only lag may close a loop.
  Curves:    hill(x, half, slope=1)  saturate(x, scale)  exp  log  sqrt  logistic  min  max
             where(test, a, b)
  Calendar:  trend()  season(period, peak=0)  in_months(6, 7, 8)  month_days(1, 3)
             during("12-18", "12-24")  during("2024-03-15")  around("Black Friday", -1, 3)
             Each needs a node with no parents or noise.""",
}
_EXAMPLES = {
    "start": "2024-01-01",
    "frequency": "weekly",
    "hidden": "[]",
    "margin": "1.0",
    "step": "1000",
    "bounds": "[0.5, 1.5]",
    "today": "all",
    "parameters": "{}",
}


def commented(text: str) -> str:
    """The same world, with a comment on each key, and the keys that it leaves out shown as comments."""

    def comment(key: str) -> str:
        return "".join(f"# {line}\n" for line in _COMMENTS[key].splitlines())

    if text.startswith(_HEADER):
        return text
    keys = re.compile(rf"^({'|'.join(_COMMENTS)}):", re.MULTILINE)
    absent = [key for key in _EXAMPLES if key not in keys.findall(text)]
    body = keys.sub(lambda found: f"\n{comment(found[1])}{found[0]}", text).rstrip()
    return "".join([_HEADER, body, "\n", *(f"\n{comment(key)}# {key}: {_EXAMPLES[key]}\n" for key in absent)])

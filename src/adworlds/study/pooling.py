"""Summaries across random worlds. Each world is one independent draw, so MCSEs are over worlds."""

import numpy as np
import pandas as pd

from adworlds.graph.features import IDENTIFIED
from adworlds.study.measures import grouped, means, ratio
from adworlds.study.methods import CAUTIOUS, DIRECT
from adworlds.study.probes.curves import landmark_table
from adworlds.study.probes.effects import error_table
from adworlds.study.probes.probe import METHOD, Tables
from adworlds.study.probes.regret import KEEP, regret_table
from adworlds.study.random_worlds import DISTANCES, NOISES
from adworlds.study.settings import TRUTH

# For each trait, the edges and names of its bands.
BANDS = {
    "confounding": ([-1, 0, 0.325, 1], ["none", "weak", "strong"]),
    "mediation": ([-1, 0, 0.55, 1], ["none", "weak", "strong"]),
    "carryover": ([-1, 0.33, 0.47, 1], ["short", "medium", "long"]),
    "weeks": ([0, 155, 208, 999], ["104-155", "156-208", "209-260"]),
}
EVERY_WORLD = "all worlds"
WORKFLOW = ("causal", "recommended", CAUTIOUS)


def pooled_tables(estimates: pd.DataFrame) -> Tables:
    """Tables over the identified worlds; `regret` alone also has the others, and all together."""
    probe, identified = estimates["probe"], estimates["identification"] == IDENTIFIED
    found = {name: estimates[identified & (probe == name)] for name in probe.unique()}
    tables: Tables = {}
    if "regret" in found:
        every = _with_distance(estimates[probe == "regret"])
        regret = every[every["identification"] == IDENTIFIED]
        apart = [every.assign(identification=EVERY_WORLD), every]
        tables["worlds"] = _census(every)
        tables["regret"] = regret_table(pd.concat(apart, ignore_index=True), ["identification"])
        tables["regret_by_cell"] = _in_order(regret_table(regret, ["noise", "distance"]))
        tables["regret_by_trait"] = _by_trait(regret)
        tables["ratios"] = _ratios(regret)
    if "effects" in found:
        returns = found["effects"][found["effects"]["estimand"] == "marginal_roi"]
        tables["errors"] = error_table(found["effects"], ["identification"])
        true = returns.drop_duplicates(["world", "channel"])[["world", "channel", "truth"]]
        importance = found.get("importance", returns[:0]).drop(columns="truth").merge(true)
        tables["rankings"] = _rankings(pd.concat([returns, importance], ignore_index=True))
        tables["decomposition"] = _decomposition(returns)
    if "landmarks" in found:
        tables["landmarks"] = landmark_table(found["landmarks"], [])
    if "fit" in found and "regret" in found:
        tables["best_fit"] = _best_fit(found["fit"], found["regret"])
    return tables


def _with_distance(estimates: pd.DataFrame) -> pd.DataFrame:
    """Each world with the band of what keeping its budget was measured to lose in `free`."""
    keeping = estimates[(estimates["reading"] == KEEP) & (estimates["problem"] == "free")]
    edges = [-np.inf, *(low for low, _ in list(DISTANCES.values())[1:]), np.inf]
    bands = pd.cut(keeping.set_index("world")["estimate"], edges, labels=list(DISTANCES)).astype(str)
    return estimates.assign(distance=estimates["world"].map(bands))


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    order = [*NOISES, *DISTANCES]
    ranked = table.sort_values(["noise", "distance"], key=lambda names: names.map(order.index), kind="stable")
    return ranked.reset_index(drop=True)


def _census(rows: pd.DataFrame) -> pd.DataFrame:
    """How many worlds each band of noise and distance has, and the share of them with each difficulty."""
    worlds = rows.drop_duplicates("world")
    traits = ("confounding", "mediation", "synergy", "hidden_confounding")
    shares = {name: worlds[name] > 0 for name in traits}
    groups = grouped(worlds.assign(**shares, other_form=worlds["form"] != "media_mix"), ["noise", "distance"])
    return _in_order(groups[[*shares, "other_form"]].mean().assign(worlds=groups.size()).reset_index())


def _by_trait(regret: pd.DataFrame) -> pd.DataFrame:
    tables = []
    for trait, (edges, names) in BANDS.items():
        rows = regret.assign(trait=trait, band=pd.cut(regret[trait], edges, labels=names))
        rows = rows.sort_values("band", kind="stable").astype({"band": str})
        tables.append(regret_table(rows, ["trait", "band"]))
    return pd.concat(tables, ignore_index=True)


def _ratios(regret: pd.DataFrame) -> pd.DataFrame:
    """The recommended workflow's mean regret over that of each model's best SHAP reading, on the same worlds."""
    found = []
    for (problem,), rows in grouped(regret, ["problem"]):
        wide = rows.pivot(index="world", columns=METHOD, values="estimate")
        workflow = (*WORKFLOW, "")
        answered = wide.dropna(axis=1, how="all")
        shap = [key for key in answered if key[2].startswith("shap_") and key[1] != TRUTH]
        for model in dict.fromkeys(key[1] for key in shap) if workflow in wide else ():
            best = min((key for key in shap if key[1] == model), key=lambda key: wide[key].mean())
            both = wide[[workflow, best]].dropna()
            measures = ratio("ratio", both[workflow], both[best]) | {"replicates": len(both)}
            found.append({"problem": problem, **dict(zip(METHOD, best, strict=True)), **measures})
    return pd.DataFrame(found, columns=["problem", *METHOD, "ratio", "ratio_mcse", "replicates"])


def _rankings(returns: pd.DataFrame) -> pd.DataFrame:
    """Agreement with the true order of marginal ROI: the share of pairs in order, and the same top channel."""
    keys = ["world", *METHOD]
    rows = returns[[*keys, "estimate", "truth"]].dropna()
    # There are millions of pairs, so they go by the number of their ranking, not by its names.
    numbered = rows[["estimate", "truth"]].assign(ranking=grouped(rows, keys).ngroup())
    pairs = numbered.merge(numbered, on="ranking").query("truth_x > truth_y")
    # A tie is no better than a coin.
    right = (1 + np.sign((pairs["estimate_x"] - pairs["estimate_y"]).round(9))) / 2
    shares = numbered["ranking"].map(right.groupby(pairs["ranking"]).mean())
    in_order = grouped(rows.assign(pairs_in_order=shares), keys)["pairs_in_order"].first()
    tops = rows.assign(estimate=rows["estimate"].round(9))
    best = grouped(tops, keys)[["estimate", "truth"]].transform("max")
    tops["top_channel_right"] = tops["truth"] == best["truth"]
    picked = tops[tops["estimate"] == best["estimate"]]
    worlds = pd.concat([in_order, grouped(picked, keys)["top_channel_right"].mean()], axis=1).reset_index()
    table = means(worlds, METHOD, ["pairs_in_order", "top_channel_right"])
    return table.assign(replicates=grouped(worlds, METHOD).size()).reset_index()


def _beside(rows: pd.DataFrame, others: pd.DataFrame, keys: list[str], name: str) -> pd.DataFrame:
    """The rows, each with the estimate of its match in `others` as the column `name`, where both have one."""
    matches = others.set_index(keys)["estimate"].rename(name)
    return rows.join(matches, on=keys).dropna(subset=["estimate", name])


def _decomposition(returns: pd.DataFrame) -> pd.DataFrame:
    """Each error in marginal ROI, in profit per unit spent, as reading + features + model, in that order.

    The reading is measured against the marginal effect of the same fit, the features against that of the
    same model on causal features, and the model against the truth. So the three sum exactly.
    """
    channel = ["world", "channel", "model"]
    direct = returns[returns["reading"] == DIRECT]
    rows = _beside(returns, direct, [*channel, "features"], "direct")
    rows = _beside(rows, direct[direct["features"] == "causal"], channel, "causal")
    parts = {
        "from_reading": rows["estimate"] - rows["direct"],
        "from_features": rows["direct"] - rows["causal"],
        "from_model": rows["causal"] - rows["truth"],
        "error": rows["estimate"] - rows["truth"],
    }
    parts = {name: part * rows["margin"] for name, part in parts.items()}
    parts |= {f"size_{name}": part.abs() for name, part in parts.items()}
    table = means(rows.assign(**parts), METHOD, list(parts), clusters=["world"])
    return table.assign(replicates=grouped(rows, METHOD)["world"].nunique()).reset_index()


def _best_fit(fit: pd.DataFrame, regret: pd.DataFrame) -> pd.DataFrame:
    """In each world, the budget of the fit that predicts best, beside the best among causal fits alone."""
    keys = ["world", "features", "model"]
    budgets = regret[(regret["reading"] == DIRECT) & (regret["model"] != "recommended")]
    chosen = []
    for (estimand,), scores in grouped(fit, ["estimand"]):
        rows = _beside(budgets, scores, keys, "rmse")
        rows = rows.assign(least=grouped(rows, ["world", "problem"])["estimate"].transform("min"))
        for among, allowed in (("all fits", rows), ("causal fits", rows[rows["features"] == "causal"])):
            best = allowed.sort_values("rmse", kind="stable").drop_duplicates(["world", "problem"])
            chosen.append(best.sort_index().assign(chosen_by=estimand, among=among))
    rows = pd.concat(chosen)
    rows = rows.assign(regret_pct=rows["estimate"], is_best_budget=rows["estimate"] <= rows["least"] + 0.1)
    keys = ["problem", "chosen_by", "among"]
    table = means(rows, keys, ["regret_pct", "is_best_budget"])
    return table.assign(replicates=grouped(rows, keys).size()).reset_index()

"""A rough world: a firm of one family, its channels, and their returns."""

import datetime
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from adworlds.files.documents import validated
from adworlds.response.estimands import contrasts, effects
from adworlds.study.random_channels import NAMES
from adworlds.study.rough import demand, media
from adworlds.study.rough.demand import CONTROLS, RECENT, RECORDED
from adworlds.study.rough.firm import TODAY, Firm
from adworlds.world.file import WorldSettings
from adworlds.world.world import World

# Each family, with what it adds to the demand that every firm has.
FAMILIES: dict[str, Callable[[Firm], None] | None] = {
    "holidays": demand.holidays,
    "growth": demand.growth,
    "shock": demand.shock,
    "feedback": demand.feedback,
    "outliers": demand.outliers,
    "late_peak": None,
    "panel": demand.panel,
}
BASELINE = "baseline"
USUAL_SALES = 1_000_000
DEAD = 0.1
# The SDs of the log of marginal profit per unit spent: the part that a firm's channels share, and each one's own.
COMMON_SPREAD, OWN_SPREAD = 0.4, 0.5
MOST_RETURN = 5
# The SD of fresh noise, as a share of the baseline.
NOISE = (0.015, 0.06)
_FIRST_MONDAY = datetime.date(2017, 1, 2)


def rough_world(rng: np.random.Generator, index: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """A world file's keys, and its traits."""
    family = list(FAMILIES)[index % len(FAMILIES)]
    start = _FIRST_MONDAY + datetime.timedelta(weeks=int(rng.integers(208)))
    firm = Firm(rng, start, int(rng.integers(104, 157 if family == "panel" else 261)))
    demand.everyday(firm)
    if roughen := FAMILIES[family]:
        roughen(firm)
    if family != "holidays" and firm.happens(1 / 3):
        demand.holidays(firm, strength=0.25)
    traits: dict[str, Any] = {
        "family": family,
        "weeks": firm.weeks,
        "groups": len(firm.regions) or 1,
        "channels": firm.whole(3, 7),
        "media_share": rng.uniform(0.1, 0.35),
        "noise": float(np.exp(rng.uniform(*np.log(NOISE)))),
        "launch": firm.happens(0.25),
        "stop": firm.happens(0.1),
        # Media work better when demand is high, by this power of it.
        "demand_power": rng.uniform(0.2, 0.6) * firm.happens(0.25),
    }
    channels = list(NAMES[: traits["channels"]])
    _add_sales(firm, traits, _add_channels(firm, traits, channels))
    observed = (*CONTROLS, *channels, "sales")
    document = {
        "description": f"A rough random world of the family {family}.",
        "start": start,
        "periods": firm.weeks,
        "today": TODAY,
        "channels": channels,
        "outcome": "sales",
        "hidden": [node for node in firm.nodes if node not in observed],
        "margin": round(rng.uniform(0.3, 0.7), 2),
        "currency": "$",
        "analyst_graph": {"sales": [*channels, *CONTROLS]} | {each: ["promotion"] for each in channels},
        "nodes": firm.nodes,
    }
    if firm.regions:
        document |= {"group": "region", "groups": firm.regions, "shared": firm.shared}
    parameters = _calibrated(rng, document, traits["media_share"])
    traits["dead"] = sum(parameters[f"{each}_worth"] == 0 for each in channels)
    return document | {"parameters": parameters}, traits


def _add_channels(firm: Firm, traits: dict[str, Any], channels: list[str]) -> str:
    """Add each channel's spend and reach, and give the sales that they bring."""
    shares, order = firm.rng.lognormal(0, 0.6, len(channels)), firm.rng.permutation(channels)
    for channel, share in zip(channels, shares / shares.sum(), strict=True):
        # The first channel of a panel is bought nationally, and the second by region.
        is_national = channel == channels[0] or (channel != channels[1] and firm.happens(0.3))
        usual = f"{share:.3f} * budget" + " * size" * bool(firm.regions)
        factors = [usual, *media.spend(firm, channel, is_national), *{RECORDED} & firm.nodes.keys()]
        for change, changed in zip(("launch", "stop"), order, strict=False):
            if traits[change] and channel == changed:
                factors.append(firm.add(change, media.running(firm, stops=change == "stop")))
        firm.add(channel, " * ".join(factors))
        is_late = traits["family"] == "late_peak" and (channel == channels[0] or firm.happens(0.5))
        reach = media.reach(firm, firm.add(f"{channel}_weight", f"{channel} / ({usual})"), is_late)
        firm.add(f"{channel}_reach", reach)
    return " + ".join(f"{channel}_worth * {channel}_reach" for channel in channels)


def _add_sales(firm: Firm, traits: dict[str, Any], brought: str) -> None:
    """Sales are the baseline, plus what the media bring, plus noise in proportion to the baseline."""
    firm.add("demand", " * ".join(firm.demand))
    scale = [*["size"] * bool(firm.regions), *{RECORDED} & firm.nodes.keys()]
    firm.add(BASELINE, " * ".join([f"{1 - traits['media_share']:.3f} * usual_sales", "demand", *scale]))
    scale += ["response"] * bool(firm.regions)
    if power := traits["demand_power"]:
        scale.append(f"demand ** {power:.2f}")
    mean = f"{BASELINE} + {' * '.join([*scale, f'({brought})'])}"
    sd = f"{traits['noise']:.4f} * {BASELINE}"
    if firm.regions:
        # A region is noisier than the whole, and a small one more so.
        sd += " * size ** -0.25"
    heavy = traits["family"] == "outliers"
    sales = f"student({mean}, 0.8 * {sd}, {firm.number(3, 5)})" if heavy else f"normal({mean}, {sd})"
    firm.add("sales", sales, shared=False)


def _calibrated(rng: np.random.Generator, document: dict[str, Any], media_share: float) -> dict[str, float]:
    """The budget and each channel's worth, such that the media bring about this share of usual sales today, at
    marginal returns that are drawn around break-even.

    They are aimed on one trial run, with every channel running and without feedback. Reports measure the world.
    """
    channels, count = document["channels"], len(document["channels"])
    alive = rng.random(count) >= DEAD
    alive[rng.integers(count)] |= not alive.any()
    returns = np.exp(COMMON_SPREAD * rng.normal() + OWN_SPREAD * rng.normal(size=count))
    wanted = alive * np.minimum(returns, MOST_RETURN) / document["margin"]

    units = {"usual_sales": USUAL_SALES, "budget": 1.0} | {f"{each}_worth": 1.0 for each in channels}
    nodes = document["nodes"] | {
        node: "1" for node in ("launch", "stop", RECENT) if node in document["nodes"]
    }
    trial = World(Path("trial"), validated(WorldSettings, document | {"nodes": nodes, "parameters": units}))
    response = trial.response(int(rng.integers(2**31)), range(1 if trial.settings.group else 4))
    asked = contrasts(dict.fromkeys(channels, 0.0), ["marginal_roi", "roi"])
    marginal, roi = effects(response, asked, trial.today).estimate.reshape(count, 2).T
    spend = trial.today.mean(response.spend) / trial.today.share * trial.clock.series
    # A channel that spent nothing in the trial's last year has no return to aim at.
    worth = np.nan_to_num(wanted / marginal, nan=np.nanmean(wanted / marginal))
    budget = media_share * USUAL_SALES / np.nansum(worth * roi * spend)
    worths = {f"{each}_worth": round(value * budget) for each, value in zip(channels, worth, strict=True)}
    return units | {"budget": round(budget)} | worths

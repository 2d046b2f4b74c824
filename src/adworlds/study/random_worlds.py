"""A seeded generator of ordinary world files. Hand-made worlds can tell any story; these have no author."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from adworlds.arrays import Array
from adworlds.files.documents import validated
from adworlds.study.random_channels import Channel, draw_channels
from adworlds.study.rough.worlds import rough_world
from adworlds.study.settings import HIDDEN_DEMAND
from adworlds.world.file import WorldSettings
from adworlds.world.noise import hashed
from adworlds.world.world import World

SALES = 1_000_000
# The SD of the noise as a share of sales, and what keeping today's budget loses in percent of spend.
NOISES = {"0.5-2%": (0.005, 0.02), "2-8%": (0.02, 0.08)}
DISTANCES = {"under 5%": (0.0, 5.0), "5-20%": (5.0, 20.0), "over 20%": (20.0, 45.0)}
# A third of worlds have one of these, which a media-mix model cannot represent.
OTHER_FORMS = ("multiplicative", "drifting", "delayed", "wear_out")


@dataclass(frozen=True)
class RandomWorld:
    """A world that was drawn at random.

    Attributes
    ----------
    world : World
    traits : dict
        What was drawn, such as its `noise`, `form` and `confounding`.
    seed : int
        That of its one data set in a study.
    text : str
        The world file.

    Examples
    --------
    >>> drawn = adworlds.random_world(9000, 0)
    >>> len(drawn.world.simulate(drawn.seed)) == drawn.traits["weeks"]
    True
    """

    world: World
    traits: dict[str, Any]
    seed: int

    @property
    def text(self) -> str:
        """The world file."""
        document = self.world.settings.model_dump(exclude_defaults=True)
        return yaml.safe_dump(document, sort_keys=False, width=100)


def random_world(
    seed: int, index: int, rough: bool = False, hidden_demand: float = HIDDEN_DEMAND
) -> RandomWorld:
    """Draw one of the random worlds that a study with this seed uses.

    Parameters
    ----------
    seed : int
    index : int
        Each six in a row cover every pair of noise and distance from the best budget; if `rough`, each seven
        cover every family.
    rough : bool
        Draw a world with the faults of real tables: holidays, growth, a shock, spend that follows sales, outliers,
        late carry-over or a panel. Its `traits["family"]` says which.
    hidden_demand : float
        The chance that a hidden demand drives spend and sales, unless `rough`.

    Returns
    -------
    RandomWorld

    Examples
    --------
    >>> adworlds.random_world(9000, 3).world.name
    'random_9000_0003'
    >>> adworlds.random_world(9000, 1, rough=True).traits["family"]
    'growth'
    """
    rng = np.random.default_rng(list(hashed("rough world" if rough else "random world", seed, index)))
    document, traits = rough_world(rng, index) if rough else _tidy_world(rng, index, hidden_demand)
    path = Path(f"{'rough' if rough else 'random'}_{seed}_{index:04}.yaml")
    return RandomWorld(World(path, validated(WorldSettings, document)), traits, int(rng.integers(2**31)))


def _tidy_world(
    rng: np.random.Generator, index: int, hidden_demand: float
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A world file's keys, and its traits."""
    noise, distance = list(NOISES)[index % 2], list(DISTANCES)[index // 2 % 3]
    traits: dict[str, Any] = {
        "noise": noise,
        "weeks": int(rng.integers(104, 261)),
        "media_share": rng.uniform(0.1, 0.4),
        "form": str(rng.choice(OTHER_FORMS)) if rng.random() < 1 / 3 else "media_mix",
        # Shares of the variance of log spend, of the mediated channels' effect, and of one channel's effect.
        "confounding": _sometimes(rng, 1 / 2, 0.1, 0.55),
        "hidden_confounding": _sometimes(rng, hidden_demand, 0.1, 0.35),
        "mediation": _sometimes(rng, 1 / 2, 0.3, 0.8),
        "synergy": _sometimes(rng, 1 / 2, 0.2, 0.6),
    }
    count = int(rng.integers(2, 9))
    channels = draw_channels(rng, count, traits["form"], traits["synergy"], DISTANCES[distance])
    traits |= {"channels": len(channels), "carryover": sum(each.share * each.decay for each in channels)}
    return _Writer(rng, traits, channels).document(), traits


def _sometimes(rng: np.random.Generator, chance: float, low: float, high: float) -> float:
    return rng.uniform(low, high) if rng.random() < chance else 0.0


class _Writer:
    """Turns the traits and the channels into equations."""

    def __init__(self, rng: np.random.Generator, traits: dict[str, Any], channels: list[Channel]) -> None:
        self.rng, self.traits, self.channels = rng, traits, channels
        self.margin = round(rng.uniform(0.3, 0.7), 2)
        share = traits["media_share"]
        self.media = SALES * (-np.log(1 - share) if traits["form"] == "multiplicative" else share)
        self.total_spend = self.media * self.margin / sum(each.worth for each in channels)
        self.noise = SALES * np.exp(rng.uniform(*np.log(NOISES[traits["noise"]])))
        self.nodes = {
            "season": f"season(52.18, peak={rng.integers(52)})",
            "market": f"ar1({rng.uniform(0.3, 0.8):.2f}, 1)",
        }
        self.hidden = []
        if traits["hidden_confounding"]:
            self.nodes["demand"] = f"ar1({rng.uniform(0.3, 0.8):.2f}, 1)"
            self.hidden.append("demand")
        if traits["form"] == "drifting":
            self.nodes["age"] = "trend()"

    def document(self) -> dict[str, Any]:
        for channel in self.channels:
            self.nodes[channel.name] = self._spend(channel)
        self.nodes["sales"] = self._sales(self._media())
        return {
            "description": "A random world.",
            "start": "2021-01-04",
            "periods": self.traits["weeks"],
            "channels": [channel.name for channel in self.channels],
            "outcome": "sales",
            "hidden": self.hidden,
            "margin": self.margin,
            "currency": "$",
            "nodes": self.nodes,
        }

    def _spend(self, channel: Channel) -> str:
        """Log spend has SD `sigma`, shared among the confounders, a slow drift and fresh noise."""
        seen, unseen = self.traits["confounding"], self.traits["hidden_confounding"]
        seasonal, slow, own = self.rng.random(), self.rng.uniform(0, 0.5), 1 - seen - unseen
        # A cosine's variance is 1/2.
        variances = {"season": 2 * seen * seasonal, "market": seen * (1 - seasonal), "demand": unseen}
        terms = [f"{channel.sigma * share**0.5:.3f} * {node}" for node, share in variances.items() if share]
        terms.append(f"ar1(0.7, {channel.sigma * (own * slow) ** 0.5:.3f})")
        median = channel.share * self.total_spend * np.exp(-(channel.sigma**2) / 2)
        fresh = channel.sigma * (own * (1 - slow)) ** 0.5
        return f"lognormal({median:.0f} * exp({' + '.join(terms)}), {fresh:.3f})"

    def _media(self) -> str:
        """The sales that the channels bring, directly and through visits."""
        for channel in self.channels:
            self.nodes[f"{channel.name}_reach"] = channel.equation(channel.share * self.total_spend)
            self.hidden.append(f"{channel.name}_reach")
        terms = [f"{channel.name}_reach" for channel in self.channels]
        if synergy := self.traits["synergy"]:
            terms[0] += f" * ({1 - synergy:.2f} + {synergy / self.channels[1].level:.3f} * {terms[1]})"
        if self.traits["form"] == "drifting":
            drifts = self.rng.uniform(0.3, 0.7, len(terms)) * self.rng.choice([-1, 1], len(terms))
            terms = [
                f"{term} * ({1 - d:.2f} + {2 * d:.2f} * age)" for term, d in zip(terms, drifts, strict=True)
            ]
        sizes = np.array([each.worth / each.level for each in self.channels]) * self.total_spend / self.margin
        if not self.traits["mediation"]:
            return _weighted(sizes, terms)
        through = self.rng.random(len(terms)) < 0.6
        through[self.rng.integers(len(terms))] = True
        carried = self.traits["mediation"] * through * sizes
        # Each visit is worth 2, and the noise in visits is part of the noise in sales.
        part = self.rng.uniform(0.3, 0.6)
        sd = self.noise * part**0.5 / 2
        self.nodes["visits"] = f"normal(200000 + {_weighted(carried / 2, terms)}, {sd:.0f})"
        self.noise *= (1 - part) ** 0.5
        return f"{_weighted(sizes - carried, terms)} + 2 * (visits - 200000)"

    def _sales(self, media: str) -> str:
        rng = self.rng
        swings = {
            "season": rng.uniform(0.02, 0.12),
            "market": rng.uniform(0.01, 0.06),
            "demand": rng.uniform(0.02, 0.06),
        }
        context = " + ".join(f"{size:.3f} * {node}" for node, size in swings.items() if node in self.nodes)
        base = SALES * (1 - self.traits["media_share"])
        if self.traits["form"] == "multiplicative":
            mean = f"{base:.0f} * exp(2 * ({context}) + ({media}) / {SALES})"
        else:
            mean = f"{base:.0f} + {SALES} * ({context}) + {media}"
        slow = rng.uniform(0, 0.5)
        drift, fresh = self.noise * slow**0.5, self.noise * (1 - slow) ** 0.5
        return f"normal({mean} + ar1(0.6, {drift:.0f}), {fresh:.0f})"


def _weighted(sizes: Array, terms: list[str]) -> str:
    return " + ".join(f"{size:.0f} * {term}" for size, term in zip(sizes, terms, strict=True) if size)

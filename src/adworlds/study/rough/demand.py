"""What moves a rough firm's sales besides its media, and how its budgets follow: one function a family."""

import datetime
from collections.abc import Callable
from functools import partial

import numpy as np

from adworlds.study.rough.firm import WEEKS_A_YEAR, Driver, Firm

# What the firm records, besides spend and sales.
CONTROLS = ("price", "promotion")
# Sales of late over their usual level, and the share of a week that its row holds.
RECENT, RECORDED = "recent_sales", "recorded"
# An event's call, given how many days early its window opens.
Event = Callable[[int], str]


def everyday(firm: Firm) -> None:
    """What every firm has: a season, a baseline that wanders, prices, promotions and campaigns."""
    number = firm.number
    waves = [
        f"{number(*sizes)} * season({WEEKS_A_YEAR / k:.2f}, peak={firm.whole(0, 51)})"
        for k, sizes in ((1, (0.03, 0.15)), (2, (0, 0.05)))
    ]
    firm.add("seasons", f"exp({' + '.join(waves)})")
    slow = f"walk({number(0.002, 0.01)})" if firm.happens(0.5) else f"ar1(0.95, {number(0.01, 0.04)})"
    firm.add("wander", f"exp({slow})")
    firm.add("price", f"exp(held({firm.whole(4, 20)}, {number(0.01, 0.04)}) + ar1(0.7, 0.01))")
    firm.add("promotion", f"bernoulli({number(0.05, 0.2)})")
    firm.add("campaigns", f"exp(ar1({number(0.3, 0.8)}, {number(0.1, 0.3)}))")
    promoted = f"(1 + {number(0.03, 0.2)} * promotion)"
    firm.demand += ["seasons", "wander", f"price ** -{number(0.5, 2)}", promoted]
    firm.drivers += [
        Driver("seasons", (0.5, 3), 0.6),
        Driver("(1 + promotion)", (0.1, 0.6), 0.4),
        Driver("campaigns", (0.5, 1.5), 0.7),
    ]


def _yearly(first: datetime.date, days: int, early: int) -> str:
    ends = (first + datetime.timedelta(day) for day in (-early, days - 1))
    return "during({})".format(", ".join(f'"{end:%m-%d}"' for end in ends))


def _around(feast: str, first: int, last: int, early: int) -> str:
    return f'around("{feast}", {first - early}, {last})'


def _events(firm: Firm) -> dict[str, tuple[Event, float]]:
    """The firm's events, each with what it adds to a day's sales as a share of them. Two have no public name."""
    whole, size = firm.whole, firm.rng.uniform
    advent, own = whole(1, 17), datetime.date(2001, whole(2, 10), whole(1, 28))
    flashes = [
        (int(7 * WEEKS_A_YEAR * (year + size())), whole(3, 10)) for year in range(firm.weeks // 52 + 1)
    ]

    def flash_sales(early: int) -> str:
        return f"max({', '.join(firm.during(day - early, days + early) for day, days in flashes)})"

    possible: dict[str, tuple[float, Event, float]] = {
        "black_friday": (0.85, partial(_around, "Black Friday", -whole(0, 7), whole(2, 4)), size(0.5, 2.5)),
        "christmas": (0.85, partial(_yearly, datetime.date(2001, 12, advent), 24 - advent), size(0.2, 1.2)),
        "new_year": (0.5, partial(_yearly, datetime.date(2001, 12, 25), whole(5, 12)), -size(0.1, 0.4)),
        "easter": (0.5, partial(_around, "Easter", -whole(2, 10), whole(0, 1)), size(0.1, 0.6)),
        "own_sale": (0.6, partial(_yearly, own, whole(4, 16)), size(0.2, 0.9)),
        "flash_sale": (0.4, flash_sales, size(0.2, 0.7)),
    }
    found = {name: (event, lift) for name, (chance, event, lift) in possible.items() if firm.happens(chance)}
    return found or {"christmas": possible["christmas"][1:]}


def holidays(firm: Firm, strength: float = 1.0) -> None:
    """Peaks whose size differs from year to year. Budgets rise for them, often some days ahead."""
    events, early, pushes = _events(firm), firm.whole(0, 10) * firm.happens(0.6), ["1"]
    # An event's size is drawn afresh in late January, when none of those that come every year is on.
    renewal = (datetime.date(firm.start.year + 1, 1, 24) - firm.start).days // 7
    for name, (event, lift) in events.items():
        firm.add(name, event(0))
        yearly = f"exp(held({WEEKS_A_YEAR}, {firm.number(0.05, 0.25)}, {renewal}))"
        firm.demand.append(firm.add(f"{name}_lift", f"(1 + {strength * lift:.3g} * {name}) ** {yearly}"))
        if lift > 0:
            pushes.append(f"{strength * lift * firm.rng.uniform(0.5, 1.5):.3g} * {event(early)}")
    if firm.happens(0.3):
        first = int(firm.rng.choice([1, 25]))
        firm.add(
            "payday", f"1 + {strength * firm.rng.uniform(0.05, 0.3):.3g} * month_days({first}, {first + 3})"
        )
        firm.demand.append("payday")
    firm.drivers.append(Driver(firm.add("holiday_push", " + ".join(pushes)), (0.4, 1.3), 0.8))


def growth(firm: Firm) -> None:
    """Compound growth, or for one firm in five decline, that speeds up or slows down. Budgets follow."""
    rate = -firm.rng.uniform(0.05, 0.2) if firm.happens(0.2) else firm.rng.uniform(0.1, 0.4)
    total = rate * firm.weeks / WEEKS_A_YEAR
    firm.demand.append(firm.add("growth", f"exp({total:.3g} * (trend() ** {firm.number(0.6, 1.8)} - 0.7))"))
    firm.drivers.append(Driver("growth", (0.4, 1.6), 0.85))


def shock(firm: Firm) -> None:
    """A slump or a boom that fades, a lasting step, or both. Budgets move with it."""
    kind = firm.rng.choice(["passing", "lasting", "both"])
    if kind != "lasting":
        size = -firm.rng.uniform(0.2, 0.6) if firm.happens(0.7) else firm.rng.uniform(0.15, 0.4)
        spell = firm.during(firm.some_day(0.1, 0.85), firm.whole(35, 140))
        fading = f"max({spell}, adstock({spell}, {firm.number(0.3, 0.9)}, 26))"
        firm.demand.append(firm.add("shock", f"exp({size:.3g} * {fading})"))
        firm.drivers.append(Driver("shock", (0.5, 2.5), 0.7))
    if kind != "passing":
        size = firm.rng.uniform(0.08, 0.3) * firm.rng.choice([-1, 1])
        firm.demand.append(firm.add("shift", f"exp({size:.3g} * {firm.during(firm.some_day(0.15, 0.85))})"))
        firm.drivers.append(Driver("shift", (1, 3), 0.5))


def feedback(firm: Firm) -> None:
    """Demand has lasting swings, and budgets follow the sales of recent weeks."""
    firm.demand.append(firm.add("swings", f"exp(ar1({firm.number(0.8, 0.95)}, {firm.number(0.03, 0.08)}))"))
    firm.add(RECENT, f"max(adstock(lag(sales), {firm.number(0.2, 0.8)}, 8) / usual_sales, 0.1)")
    firm.drivers.append(Driver(RECENT, (0.7, 1.5), 0.7))


def outliers(firm: Firm) -> None:
    """Outages and bulk orders of a few days, and a table that may begin or end within a week."""
    odd = []
    for _ in range(firm.whole(2, 5)):
        size = -firm.rng.uniform(0.5, 0.95) if firm.happens(0.5) else firm.rng.uniform(0.7, 3)
        odd.append(f"(1 + {size:.3g} * {firm.during(firm.some_day(), firm.whole(2, 7))})")
    firm.demand.append(firm.add("odd_weeks", " * ".join(odd)))
    early, late = firm.whole(1, 5), firm.whole(1, 5)
    lost = [(0.4, firm.during(0, early)), (0.8, firm.during(7 * firm.weeks - late, late))]
    firm.add(RECORDED, " - ".join(["1", *(days for chance, days in lost if firm.happens(chance))]))


def panel(firm: Firm) -> None:
    """Regions that differ in size, growth and response, and national pushes that nobody recorded."""
    count, rng = firm.whole(6, 16), firm.rng
    sizes = rng.lognormal(0, rng.uniform(0.4, 0.9), count)
    rates = rng.normal(rng.uniform(-0.05, 0.15), rng.uniform(0.04, 0.15), count)
    values = {"size": sizes / sizes.sum(), "rate": rates, "response": rng.lognormal(0, 0.2, count)}
    firm.regions = {
        f"region {at + 1}": {name: float(np.round(each[at], 5)) for name, each in values.items()}
        for at in range(count)
    }
    firm.add("growth", f"exp(rate * {firm.weeks / WEEKS_A_YEAR:.3g} * (trend() - 0.7))")
    firm.add("local_wander", f"exp(walk({firm.number(0.002, 0.008)}))", shared=False)
    firm.add("push", f"bernoulli({firm.number(0.04, 0.12)})")
    firm.demand += ["growth", "local_wander", f"(1 + {firm.number(0.05, 0.3)} * push)"]
    firm.drivers += [Driver("growth", (0.5, 1.5), 0.7), Driver("(1 + push)", (0.3, 1), 0.5)]
    if firm.happens(0.4):
        shock(firm)

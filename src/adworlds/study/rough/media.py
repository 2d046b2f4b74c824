"""A rough firm's channels: how each spends, carries over and saturates."""

import numpy as np

from adworlds.study.rough.firm import TODAY, Firm

PATTERNS = ("flighted", "quarterly", "steady")
# Carry-over ends after this many weeks.
LONGEST = 20


def spend(firm: Firm, channel: str, is_national: bool) -> list[str]:
    """The factors of the channel's spend, which average about 1 before it follows the firm's drivers."""
    number, rng = firm.number, firm.rng
    pattern, drift = rng.choice(PATTERNS), f"ar1(0.98, {number(0.05, 0.3)})"
    if pattern == "flighted":
        spell, on = f"{firm.whole(2, 6)}", rng.uniform(0.3, 0.7)
        # A logistic curve of 1.7 z is within 0.01 of the normal distribution function.
        flights = f"(logistic(held({spell}, 1.7)) < {on:.2f}) / {on:.2f}"
        plan = (
            f"{flights} * lognormal(exp(held({spell}, {number(0.1, 0.4)}) + {drift}), {number(0.05, 0.25)})"
        )
    elif pattern == "quarterly":
        quarter = f"held(13, {number(0.2, 0.5)}, {-(firm.start.timetuple().tm_yday // 7) % 13})"
        plan = f"lognormal(exp({quarter} + {drift}), {number(0.03, 0.15)})"
    else:
        plan = f"lognormal(exp(ar1({number(0.5, 0.85)}, {number(0.1, 0.35)}) + {drift}), {number(0.08, 0.3)})"
    factors = [firm.add(f"{channel}_plan", plan)]
    if firm.regions and not is_national:
        local = f"lognormal(exp(ar1({number(0.5, 0.95)}, {number(0.1, 0.3)})), {number(0.05, 0.2)})"
        factors.append(firm.add(f"{channel}_local", local, shared=False))
    followed = (driver for driver in firm.drivers if firm.happens(driver.chance))
    return factors + [f"{driver.factor} ** {number(*driver.powers)}" for driver in followed]


def running(firm: Firm, stops: bool) -> str:
    """1 once the channel has been launched, or until it stops. Either comes before today's weeks."""
    since = firm.during(7 * firm.whole(16, firm.weeks - TODAY - 4))
    return f"1 - {since}" if stops else since


def reach(firm: Firm, spent: str, is_late: bool) -> str:
    """The channel's effect up to a factor, given its spend over its usual spend. One in five saturates each week's
    spend before it carries over."""
    carried, curve = _late(firm) if is_late else _prompt(firm), _curve(firm)
    inner, outer = (curve, carried) if firm.happens(0.2) else (carried, curve)
    return outer.format(x=inner.format(x=spent))


def _prompt(firm: Firm) -> str:
    """Geometric, or for one channel in four a quick part and a slow one."""
    if firm.happens(0.75):
        return f"adstock({{x}}, {firm.number(0, 0.75)}, {LONGEST})"
    quick = firm.rng.uniform(0.4, 0.8)
    slow = f"adstock({{x}}, {firm.number(0.7, 0.88)}, {LONGEST})"
    return f"({quick:.2f} * adstock({{x}}, {firm.number(0, 0.3)}, 4) + {1 - quick:.2f} * {slow})"


def _late(firm: Firm) -> str:
    """A peak one to five weeks on: a tent, a wait and then a decay, a skewed hump, or a bell."""
    peak, shape = firm.whole(1, 5), firm.whole(0, 3)
    if shape == 0:
        return f"adstock({{x}}, {firm.number(0.3, 0.75)}, {LONGEST}, {peak})"
    if shape == 1:
        return f"adstock(lag({{x}}, {min(peak, 3)}), {firm.number(0.3, 0.7)}, {LONGEST - 3})"
    lags = np.arange(2 * peak + 5)
    if shape == 2:
        weights = ((lags + 1) * np.exp(-lags / (peak + 1))) ** firm.rng.uniform(2.5, 5)
    else:
        weights = np.exp(-0.5 * ((lags - peak) / firm.rng.uniform(0.8, 2)) ** 2)
    terms = (f"lag({{x}}, {k})" if k else "{x}" for k in lags)
    shares = zip(weights / weights.sum(), terms, strict=True)
    return f"({' + '.join(f'{share:.3f} * {term}' for share, term in shares if share > 0.005)})"


def _curve(firm: Firm) -> str:
    scale = f"{2 ** firm.rng.uniform(-0.5, 1.5):.3g}"
    curves = {
        f"hill({{x}}, {scale})": 0.3,
        f"saturate({{x}}, {scale})": 0.25,
        f"hill({{x}}, {firm.number(0.7, 1.5)}, {firm.number(1.5, 3)})": 0.25,
        f"log(1 + {{x}} / {firm.number(0.2, 1.5)})": 0.2,
    }
    return str(firm.rng.choice(list(curves), p=list(curves.values())))

"""Names, amounts and dates as the report on one table says them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from adworlds.data.dataset import Dataset
from adworlds.report import names

PLANS = {
    "fixed": "Recommended, total fixed",
    "free": "Recommended, total free",
    "shap_importance": "By SHAP importance",
    "shap_slope": "By SHAP slope",
    "shap_slope_free": "By SHAP slope, total free",
}


@dataclass(frozen=True)
class Words:
    data: Dataset

    def name(self, node: str) -> str:
        return self.data.settings.labels.get(node, node)

    def listing(self, nodes: list[str]) -> str:
        return names.listing([self.name(node) for node in nodes])

    def plan(self, plan: str) -> str:
        return PLANS.get(plan, f"Your plan: {plan}")

    @property
    def outcome(self) -> str:
        return self.name(self.data.graph.outcome)

    @property
    def each(self) -> str:
        return f"a {self.data.period}"

    @property
    def one(self) -> str:
        """One unit of money."""
        return self.money(1, "1") if self.data.settings.currency else "unit"

    @property
    def returns(self) -> str:
        """The unit of a return on spend."""
        return f"{self.outcome} per {self.one} spent"

    def money(self, value: float, digits: str = "") -> str:
        digits = digits or names.number(abs(value))
        return names.money(self.data.settings, value, digits) if pd.notna(value) else "–"

    def rough(self, value: float, is_money: bool = False) -> str:
        """An estimate, to three digits."""
        rounded = float(f"{abs(value):.3g}")
        digits = f"{rounded:,.0f}" if rounded >= 10 else names.number(rounded)
        if 0 < rounded < 0.01:
            digits = np.format_float_positional(rounded)
        return self.money(value, digits) if is_money else "−" * bool(value < 0) + digits

    def span(self, low: float, high: float, is_money: bool = False) -> str:
        return f"{self.rough(low, is_money)} to {self.rough(high, is_money)}"

    def when(self, period: int) -> str:
        time = self.data.times[period]
        return f"{time:%Y-%m-%d}" if self.data.settings.date else f"period {time:,}"

    def periods(self, count: int) -> str:
        return f"{count:,} {self.data.period}s" if count > 1 else self.data.period

    def change(self, current: float, planned: float) -> str:
        if not current:
            return "restarted" if planned else "off"
        share = round(100 * (planned / current - 1))
        return f"{share:+}%".replace("-", "−") if share else "0%"

"""Names and amounts, as the report on one table says them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from adworlds.analysis.dataset import Dataset
from adworlds.report import names

PLANS = {
    "fixed": "Recommended, total fixed",
    "free": "Recommended, total free",
    "shap_importance": "XGBoost, by SHAP importance",
    "shap_slope": "XGBoost, by SHAP slope",
}
# A figure has room for about this many letters of a name.
LONGEST_LABEL = 28


def shortened(name: str, letters: int = LONGEST_LABEL) -> str:
    """Both ends are kept, since long names often differ only at one of them."""
    half = letters // 2
    return name if len(name) <= letters else f"{name[:half].rstrip()}…{name[1 - half :].lstrip()}"


@dataclass(frozen=True)
class Words:
    data: Dataset

    def name(self, node: str) -> str:
        return self.data.settings.labels[node]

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

    def change(self, current: float, planned: float) -> str:
        share = round(100 * (planned / current - 1)) if current else 0
        return f"{share:+}%".replace("-", "−") if share else "0%"

"""Games and their Shapley values. `explain` gives a shap.Explanation; `attribute` gives plain arrays."""

from adworlds.shapley.explanation import attribute, explain
from adworlds.shapley.game import Attribution
from adworlds.shapley.kinds import KINDS

__all__ = ["KINDS", "Attribution", "attribute", "explain"]

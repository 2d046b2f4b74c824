"""Exact Shapley values, interaction values and partial dependence from the leaves of a tree model."""

from adworlds.trees.forest import Forest
from adworlds.trees.parsing import parse
from adworlds.trees.values import interaction_values, partial_dependence, shapley_values

__all__ = ["Forest", "interaction_values", "parse", "partial_dependence", "shapley_values"]

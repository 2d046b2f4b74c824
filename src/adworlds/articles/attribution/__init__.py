"""Each channel's share of revenue, by Shapley values from zero spend."""

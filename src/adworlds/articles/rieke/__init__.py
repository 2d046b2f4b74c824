"""Mark Rieke's article, "All my homies hate Shapley values"."""

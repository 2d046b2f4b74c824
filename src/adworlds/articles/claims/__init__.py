"""A verdict on each of the articles' claims."""

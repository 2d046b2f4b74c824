"""The five articles, and the studies of their claims. Each folder has `tables.py` beside `figures.py`."""

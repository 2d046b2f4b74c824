"""Inpher's article, which explains a demand forecast by a waterfall."""

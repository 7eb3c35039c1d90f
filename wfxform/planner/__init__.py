"""Decide which reducers to split, and split them."""

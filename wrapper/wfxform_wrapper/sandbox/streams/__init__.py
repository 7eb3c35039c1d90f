"""Inputs that the tool reads while their producers write them."""

"""Batch policies that are neural networks. They run on NumPy; `wfxform.learn.batch` trains them."""

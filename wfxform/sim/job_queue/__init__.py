"""A cluster with a batch queue: the model, its policies and its measures."""

"""Node groups, task labels and the online estimator: pure, and free of any engine."""

"""WorkflowSim's rules for the dag model, and the early-start poster's table under them."""

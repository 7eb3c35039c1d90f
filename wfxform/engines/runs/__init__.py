"""What every engine that runs a workflow for wfxform shares: the run directory and its journal."""

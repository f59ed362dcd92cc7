"""The roles of a recovery: intake, baseline, planner, workers and integrator."""

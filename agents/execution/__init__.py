"""An execution: an agent works on a tracker issue, and its diff goes through the guards and the checks."""

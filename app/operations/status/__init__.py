"""How a run stands: its summary, its report and what waits for review."""

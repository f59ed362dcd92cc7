"""Executions: starting them, alone or as a workflow, looking at them, syncing them and cleaning up."""

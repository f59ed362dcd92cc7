"""Where change sets come from: an analyzer, a fixer, a model or an outside agent."""

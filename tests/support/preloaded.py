"""What a recovery imports, for a process that forks recoveries."""

import sonarremedy.app.cli.review
import sonarremedy.app.operations.recovery.plan
import sonarremedy.graph.running  # noqa: F401
from sonarremedy.tools.llm.quiet_litellm import load_litellm

load_litellm()

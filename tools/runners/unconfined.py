"""Runs a command with the user's own rights."""

from .run import Finished, run_process
from .runner import Launch


class Unconfined:
    name = "unconfined"
    confines = False
    summary = "Edited code runs with your rights, so an edit that may have new effects waits for you before it runs."

    def obstacle(self) -> str:
        return ""

    async def run(self, launch: Launch) -> Finished:
        streams = (launch.stdout, launch.stdin)
        return await run_process(
            launch.arguments, launch.folder, launch.environment, launch.timeout, *streams, memory=launch.memory
        )

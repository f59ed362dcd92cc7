"""The live Sonar project of a run, if it has one. The client is loaded at its first use."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from ...core.model.run import Run
from ...core.model.settings import Settings, SonarSettings
from .sources import Sources

if TYPE_CHECKING:
    from ...tools.sonar.client import Sonar


def connect(
    settings: SonarSettings, say: Callable[[str], None], pause: Callable[[float], None] = time.sleep
) -> "Sonar":
    from ...tools.sonar.client import Address, Sonar

    address = Address(
        settings.sonar_url or "", os.environ.get(settings.token_env, ""), settings.sonar_organization or ""
    )
    return Sonar(address, user_cache_path("sonarremedy") / "rules", say, pause)


@dataclass
class SonarProject:
    sources: Sources
    run: Run
    settings: Settings
    say: Callable[[str], None]
    stopping: threading.Event

    @cached_property
    def client(self) -> "Sonar":
        """Its calls block, so they go through a thread."""
        return connect(self.settings, self.say, self._pause)

    def _pause(self, seconds: float) -> None:
        if self.stopping.wait(seconds):
            raise KeyboardInterrupt

    def close(self) -> None:
        if "client" in vars(self):
            self.client.close()

"""How this copy of SonarRemedy was installed, and how to install it again."""

import asyncio
import json
import shutil
import sys
from dataclasses import dataclass
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname  # pyright: ignore[reportDeprecated]  # Only its old Windows module is.

from ...core.errors import UserError
from ..runners.commands import command_line
from ..runners.environment import inherited
from ..runners.run import Finished, run_process

_SECONDS = 1800


@dataclass(frozen=True)
class InstallSource:
    clone: Path | None = None
    editable: bool = False
    requirement: str | None = None
    """Of an installation straight from a git URL."""


def origin() -> InstallSource:
    """Installers record it in `direct_url.json`."""
    record: dict[str, Any] = json.loads(distribution("sonarremedy").read_text("direct_url.json") or "{}")
    if "dir_info" in record:
        folder = url2pathname(urlsplit(str(record["url"])).path)  # pyright: ignore[reportDeprecated]
        return InstallSource(Path(folder), bool(record["dir_info"].get("editable")))
    if source := record.get("vcs_info"):
        revision = f"@{source['requested_revision']}" if "requested_revision" in source else ""
        return InstallSource(requirement=f"{source['vcs']}+{record['url']}{revision}")
    return InstallSource()


def installer() -> list[str]:
    """The environments of uv and pipx have no pip."""
    if find_spec("pip"):
        return [sys.executable, "-P", "-m", "pip", "install", "--quiet"]
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--quiet", "--python", sys.executable, "--reinstall-package", "sonarremedy"]
    raise UserError("This environment has no pip, and uv was not found. Run `pipx reinstall sonarremedy`, or add one.")


def install(words: list[str], folder: Path) -> str:
    """Gives the version that is then installed."""
    finished = _run(words, folder)
    if finished.code != 0:
        raise UserError(
            f"The installer {finished.ending}: {finished.last_line.rstrip('.')}. "
            f"Close editors that run sonar-remedy-mcp, and run `{command_line(words)}`."
        )
    started = _run([sys.executable, "-P", "-m", "sonarremedy.app", "--version"], folder)
    if started.code != 0:
        raise UserError(f"The new version does not start: {started.last_line}. Install an earlier commit.")
    return started.last_line.split()[-1]


def _run(words: list[str], folder: Path) -> Finished:
    return asyncio.run(run_process(words, folder, inherited(), _SECONDS))

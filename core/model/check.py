"""A check as people write it: `[in FOLDER] [for PATHS]: COMMAND`, or the command alone."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath, PureWindowsPath

from ..errors import UsageError
from ..text.wording import comma_separated
from .scope import names_path

_PLACED = re.compile(r"\s*(?=in |for )(?:in (?P<folder>.+?))? ?(?:\bfor (?P<covers>.+?))?: +(?P<command>.+)", re.DOTALL)


@dataclass(frozen=True)
class Check:
    command: str
    folder: str = ""
    """Where it runs, from the project's folder."""
    covers: tuple[str, ...] = ()
    """Files, folders or globs, from the project's folder. By default, its own folder."""

    @classmethod
    def parse(cls, text: str) -> "Check":
        if not (placed := _PLACED.fullmatch(text)):
            return cls(text)
        folder = PurePosixPath((placed["folder"] or "").strip().replace("\\", "/"))
        if PureWindowsPath(folder).anchor or ".." in folder.parts:
            raise UsageError(f"The folder of `{text}` leaves the project. Give it relative to the project.")
        covers = tuple(comma_separated([placed["covers"] or ""]))
        return cls(placed["command"], "/".join(folder.parts), covers)

    def __str__(self) -> str:
        place = [f"in {self.folder}"] * bool(self.folder) + [f"for {','.join(self.covers)}"] * bool(self.covers)
        return f"{' '.join(place)}: {self.command}" if place else self.command

    def applies_to(self, path: str, project_folder: str) -> bool:
        return names_path(self.covers or (self.folder,), path, project_folder)

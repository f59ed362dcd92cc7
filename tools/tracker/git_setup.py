"""The tracker in git: what is ignored, and how its files are merged."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Literal

from ...core.errors import UserError
from ...core.tracker.merge import in_conflict, merge_rows
from ...core.tracker.rows import KINDS, line_of, lines_in, row_of, rows_in
from ..files.text_file import read_text, replace_text
from ..git.command import Git
from .folder import LOCAL_CONFIG, TrackerFolder, content_of
from .writing import locked, replace_file

DRIVER = "sudocode-jsonl"
"""The name is sudocode's, so a colleague who has only that tool still gets a driver."""
_SETTING = f"merge.{DRIVER}.driver"
_IGNORED = ("cache.db*", LOCAL_CONFIG, "worktrees/")
_MARKDOWN = ("issues/", "specs/")

DriverState = Literal["ok", "missing", "foreign", "broken"]


def write_ignores(folder: TrackerFolder) -> None:
    """Markdown is in git only where it is the source of truth."""
    wanted, unwanted = (_IGNORED, _MARKDOWN) if folder.markdown_rules else ((*_IGNORED, *_MARKDOWN), ())
    _keep_lines(folder.inside(folder.path / ".gitignore"), wanted, unwanted)


def _keep_lines(file: Path, wanted: tuple[str, ...], unwanted: tuple[str, ...] = ()) -> None:
    old = read_text(file).splitlines()
    new = [line for line in old if line.strip() not in unwanted] + [line for line in wanted if line not in old]
    if new != old:
        replace_text(file, "".join(f"{line}\n" for line in new))


def install_driver(folder: TrackerFolder) -> None:
    """Git runs a driver through its own shell, on Windows too."""
    if not _attributed(folder):
        _keep_lines(folder.inside(folder.path / ".gitattributes"), tuple(f"{k}s.jsonl merge={DRIVER}" for k in KINDS))
    program = shlex.quote(Path(sys.executable).as_posix()).replace("%", "%%")
    Git(folder.path).run("config", _SETTING, f"{program} -P -m sonarremedy.app merge-driver %O %A %B")


def _attributed(folder: TrackerFolder) -> bool:
    names = [f"{kind}s.jsonl" for kind in KINDS]
    return Git(folder.path).paths("check-attr", "-z", "merge", "--", *names)[2::3] == [DRIVER] * len(names)


def driver_state(folder: TrackerFolder) -> DriverState:
    command = Git(folder.path).ask("config", "--get", _SETTING)
    if not command or not _attributed(folder):
        return "missing"
    if "sonarremedy" not in command or " merge-driver " not in command:
        return "foreign"
    return "ok" if shutil.which(shlex.split(command)[0].replace("%%", "%")) else "broken"


def merged(base: bytes, ours: bytes, theirs: bytes, name: str) -> tuple[bytes, list[str]]:
    """The file, and the ids in which text now waits for a person. A row that one side has keeps that side's bytes."""
    sides = {"the common ancestor's": base, "our": ours, "their": theirs}
    parsed = [
        [(line, row_of(line, number, f"{side} {name}")) for number, line in lines_in(content, f"{side} {name}")]
        for side, content in sides.items()
    ]
    written = {id(row): line for side in parsed for line, row in side}
    rows = merge_rows(*([row for _, row in side] for side in parsed))
    ending = b"\r\n" if ours.partition(b"\n")[0].endswith(b"\r") else b"\n"
    content = b"".join((written.get(id(row)) or line_of(row)) + ending for row in rows)
    return content, [row["id"] for row in rows if id(row) not in written and in_conflict(row)]


def resolve(folder: TrackerFolder) -> list[str]:
    """Merges what git left in conflict, for want of the driver, and parts rows that share an id."""
    git, conflicts = Git(folder.path), list[str]()
    with locked(folder):
        for file in map(folder.rows_file, KINDS):
            content = content_of(file)
            if b"\n=======" in content and git.ask("ls-files", "--unmerged", "--", file.name):
                sides = [git.attempt("show", f":{stage}:./{file.name}").stdout for stage in (1, 2, 3)]
                folder.own_file(f"conflicted-{file.name}").write_bytes(content)
            elif b"\n=======" in content:
                raise UserError(
                    f"{file} holds conflict markers, and no merge is under way. Delete those lines, then run this."
                )
            elif len({row["id"] for row in rows_in(content, file)}) < len(list(lines_in(content, file))):
                sides = [b"", content, b""]
            else:
                continue
            content, waiting = merged(sides[0], sides[1], sides[2], file.name)
            replace_file(folder, file, content)
            conflicts += waiting
    return conflicts

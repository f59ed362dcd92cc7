"""Runs this package's scripts with the project's Node, and has the project's TypeScript erase types."""

import json
import os
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePath
from typing import Any

from ....core.errors import UserError
from ....core.languages import language_of
from ...runners.commands import parse_command
from ..lab import Lab

File = tuple[str, bytes]
"""A path, and one version of its content."""


def folder_of(lab: Lab) -> Path:
    """It holds a copy of the scripts, since the sandbox may hide the place where they are installed."""
    folder = lab.folder / "javascript"
    if not (folder / "scripts").is_dir():
        shutil.copytree(Path(__file__).with_name("static"), folder / "copying", dirs_exist_ok=True)
        (folder / "copying").rename(folder / "scripts")
    return folder


async def run_script(lab: Lab, name: str, request: Mapping[str, object], timeout: float) -> list[Any] | None:
    """What the script answered before it ended, a line at a time. None if Node could not be started."""
    folder = folder_of(lab)
    asked, answers = folder / "request.json", folder / "answers.jsonl"
    asked.write_text(json.dumps({**request, "root": str(lab.worktree.path), "answers": str(answers)}), "utf-8")
    answers.write_bytes(b"")
    try:
        await lab.run([_node(lab), "--max-old-space-size=1024", str(folder / "scripts" / name), str(asked)], timeout)
    except UserError:
        return None
    return json_lines(answers)


def json_lines(file: Path) -> list[Any]:
    lines: list[Any] = []
    for line in file.read_bytes().split(b"\n"):
        with suppress(ValueError):  # The last line of a process that was stopped.
            lines.append(json.loads(line))
    return lines


def _node(lab: Lab) -> str:
    programs = (parse_command(check.command).arguments[0] for check in lab.checks)
    return next((each for each in programs if PurePath(each).stem == "node" and os.path.isabs(each)), "node")


def is_typescript(path: str) -> bool:
    return (language := language_of(path)) is not None and language.name == "typescript"


async def as_javascript(lab: Lab, files: Collection[File]) -> dict[File, bytes]:
    """Leaves out the TypeScript files that cannot be compiled."""
    (cache := folder_of(lab) / "emitted").mkdir(exist_ok=True)
    typed = {file: cache / sha256(repr(file).encode()).hexdigest()[:24] for file in files if is_typescript(file[0])}
    wanted = [
        {"path": path, "code": body.decode(errors="replace"), "target": str(target)}
        for (path, body), target in typed.items()
        if not target.exists()
    ]
    if wanted:
        await run_script(lab, "emit.cjs", {"files": wanted, "scratch": str(cache)}, 120 + len(wanted))
    emitted = {file: target.read_bytes() for file, target in typed.items() if target.exists()}
    return {file: file[1].removeprefix(b"\xef\xbb\xbf") for file in files if file not in typed} | emitted

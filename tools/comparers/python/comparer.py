"""Hands a batch of pairs to the project's interpreter, after the checks have shown how their functions are called."""

import json
import os
import re
import shutil
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from ....core.errors import UserError
from ....core.guards.testing import is_test_file
from ....core.model.fix import Difference
from ....core.proof.sameness import Pair, Verdict, Versions
from ...runners.commands import parse_command
from ..lab import Lab
from .flow.module import takes_same_steps
from .hooks import PACKAGE, functions_of, source_of
from .inside.excerpts import Excerpts
from .inside.outline import Edit
from .inside.project import Project
from .inside.same_code import is_same_code
from .recording import Loading, Recording
from .series import Excerpt, excerpts_of

_START = f"import sys; sys.path[0] = sys.argv[1]; from {PACKAGE}.batch import main; main(sys.argv[2])"
_SECONDS_TO_START = 120
_SECONDS_A_PAIR = 30
_MOST_PROCESSES = 3
_LONGEST_TO_PARSE = 200_000
"""Bytes. Its syntax trees would take hundreds of megabytes of this process."""
_PYTHON = re.compile(r"(?i)(?:python|pypy)[\d.]*(?:\.exe)?")
_UNFINISHED = (
    "Comparing it did not finish. It takes Python 3.8 or later, and code that ends; else a person has to judge it."
)


class _Answer(BaseModel):
    evidence: Literal["same_code", "same_behaviour"] | None = None
    difference: tuple[str, str, str] | None = None
    missing: str = ""
    final: bool = False


class PythonComparer:
    languages = ("python",)

    async def compare(self, lab: Lab, pairs: Sequence[Pair]) -> Mapping[str, Verdict]:
        recording = Recording(lab)
        paths = [path for path in lab.paths if path.endswith((".py", ".pyi"))]
        project = Project(recording.root, paths)
        excerpts = excerpts_of(pairs)
        alike, wanted = _sort_out(project, recording, [each for own in excerpts.values() for each in own])
        if wanted:
            await recording.extend(wanted)
        loadings = {path: recording.loading_of(path) for path in {file.path for pair in pairs for file in pair.files}}
        usual = None if all(loadings.values()) else recording.loading_of(None)
        groups: dict[Loading, list[Pair]] = defaultdict(list)
        for pair in pairs:
            loading = loadings[pair.files[0].path] or usual or guessed_loading(lab, pair.files[0].path)
            groups[loading.model_copy(update={"module": ""})].append(pair)
        modules = {path: loading.module for path, loading in loadings.items() if loading}
        internal = {pair.id: sorted(pair.internal) for pair in pairs if pair.internal}
        shared = {"paths": paths, "modules": modules, "root": recording.root, "calls": str(recording.calls)}
        shared |= {"internal": internal}
        verdicts: dict[str, Verdict] = {}
        for loading, waiting in groups.items():
            # A pair may end the process. Those after it get another.
            for _ in range(_MOST_PROCESSES):
                own = {pair.id: excerpts[pair.id] for pair in waiting}
                verdicts |= await _compare(lab, recording, loading, own, alike, shared)
                last = max(
                    (i for i, pair in enumerate(waiting) if verdicts[pair.id].missing != _UNFINISHED), default=-1
                )
                if not (waiting := waiting[last + 2 :]):
                    break
        return verdicts


def _sort_out(
    project: Project, recording: Recording, excerpts: Sequence[Excerpt]
) -> tuple[set[Excerpt], dict[str, set[str]]]:
    """Those that take the same steps as before, and the functions whose calls have yet to be recorded for the rest."""
    alike, wanted, parsed = set[Excerpt](), defaultdict[str, set[str]](set), Excerpts()
    for excerpt in excerpts:
        file, function, _ = excerpt
        if _holds(takes_same_steps, project, parsed, excerpt):
            alike.add(excerpt)
        elif not is_test_file(file.path):
            keys = {function} if function else _changed_functions(file)
            # This interpreter's guess can spare a run of the checks. The project's own interpreter decides.
            if recording.lacks(file.path, keys) and (wanted or not _holds(is_same_code, project, parsed, excerpt)):
                wanted[file.path] |= keys
    parsed.forget()
    return alike, wanted


def _changed_functions(file: Versions) -> set[str]:
    """Apart from one that only grows at its end. That one is flagged, and so recorded anyway."""
    functions = functions_of(source_of(file.path, file.before))
    return {key for key, node in functions.items() if (node.text or b"") not in file.after}


def _holds(test: Callable[[Project, Edit], bool], project: Project, parsed: Excerpts, excerpt: Excerpt) -> bool:
    file, function, _ = excerpt
    if len(file.before) > _LONGEST_TO_PARSE:
        return False
    with warnings.catch_warnings(action="ignore"), suppress(SyntaxError, ValueError, RecursionError):
        return test(project, parsed.edit(file.path, file.before, file.after, function))
    return False


def guessed_loading(lab: Lab, path: str) -> Loading:
    """From the checks' commands, for a file that no recorded run has loaded."""
    within = os.path.relpath(lab.shell.folder, lab.worktree.path).replace(os.sep, "/").removeprefix(".")
    for check in sorted(lab.checks, key=lambda each: not each.applies_to(path, within)):
        program, folder = parse_command(check.command).arguments[0], str(lab.shell.folder / check.folder)
        if _PYTHON.fullmatch(Path(program).name):
            return Loading(python=program, search=(folder,), folder=folder)
        if Path(program).stem in ("pytest", "py.test", "coverage", "nose2"):
            beside = Path(shutil.which(program) or program).with_name("python")
            if shutil.which(str(beside)) or not beside.is_absolute():
                return Loading(python=str(beside), search=(folder,), folder=folder)
    python = next((name for name in ("python3", "python") if shutil.which(name)), sys.executable)
    return Loading(python=python, search=(str(lab.shell.folder),), folder=str(lab.shell.folder))


async def _compare(
    lab: Lab,
    recording: Recording,
    loading: Loading,
    pairs: Mapping[str, list[Excerpt]],
    alike: Container[Excerpt],
    shared: Mapping[str, object],
) -> dict[str, Verdict]:
    with lab.scratch() as folder:
        written: dict[bytes, str] = {}

        def saved(content: bytes) -> str:
            if content not in written:
                Path(written.setdefault(content, str(folder / f"{len(written)}.version"))).write_bytes(content)
            return written[content]

        def described(excerpt: Excerpt) -> dict[str, object]:
            file, function, hollow = excerpt
            versions = {"before": saved(file.before), "after": saved(file.after), "function": function}
            parsed = [saved(hollow.before), saved(hollow.after)] if hollow else []
            return {
                "path": file.path,
                **versions,
                "hollow": parsed,
                "is_test": is_test_file(file.path),
                "is_alike": excerpt in alike,
            }

        listed = list(enumerate(list(map(described, own)) for own in pairs.values()))
        request = {**loading.model_dump(), **shared, "confined": lab.confined, "pairs": listed, "ids": list(pairs)}
        (folder / "request.json").write_text(json.dumps(request), encoding="utf-8")
        arguments = [loading.python, "-c", _START, str(recording.folder), str(folder / "request.json")]
        try:
            await lab.run(
                arguments, _SECONDS_TO_START + _SECONDS_A_PAIR * len(pairs), variables={"PYTHONHASHSEED": "0"}
            )
        except UserError as error:
            return {pair: Verdict(missing=f"The project's Python did not start. {error}") for pair in pairs}
        return {pair: _verdict(folder / f"{index}.json") for index, pair in enumerate(pairs)}


def _verdict(file: Path) -> Verdict:
    try:
        answer = _Answer.model_validate(json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return Verdict(missing=_UNFINISHED)
    return Verdict(answer.evidence, answer.difference and Difference(*answer.difference), answer.missing, answer.final)

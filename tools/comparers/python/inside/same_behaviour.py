"""Loads the old version, puts the new one beside it, and compares functions first and modules last."""

from __future__ import annotations

import builtins
import types
from typing import Any, NamedTuple, Sequence

from . import probes
from .evidence import Judge
from .importing import Importer
from .outline import Edit, Outline
from .project import Project
from .stand_ins import Unusable, spoiled, uses
from .surroundings import Surroundings
from .top_level import TopLevel
from .verdicts import Differs, NeedsPerson
from .versions import OLD, Versions

_SECONDS_TO_LOAD = 20


class Bench(NamedTuple):
    project: Project
    importer: Importer
    surroundings: Surroundings
    calls: str
    """The folder of the recording."""
    confined: bool


def require_same_behaviour(bench: Bench, edits: Sequence[Edit]) -> None:
    """Raises `Differs` or `Unproven`."""
    modules = bench.importer.load({edit.path: edit.old.source for edit in edits})
    levels = [TopLevel(bench.project, edit, modules[edit.path]) for edit in edits]
    for level in levels:
        level.check()
    bench.surroundings.listen()
    watcher = probes.Probes()
    # A closure that was copied during the recording still calls the recorder.
    builtins.__dict__.update({probes.NAME: watcher, "_sr_enter": lambda *_: None, "_sr_locals": dict})
    with bench.surroundings.watching(_SECONDS_TO_LOAD):
        versions = Versions(bench.project, edits, levels)
    if versions.entries:
        try:
            Judge(versions, watcher, bench.surroundings, bench.calls, bench.confined).require_evidence()
        except Differs:
            for level in levels:
                level.require_same_state()
            raise
    elif versions.sites:
        raise NeedsPerson("No changed function calls the new code")
    versions.use(OLD)
    for edit, level in zip(edits, levels):
        if level.is_changed or edit.added:
            _compare_loads(bench, edit, level, modules[edit.path])


def _compare_loads(bench: Bench, edit: Edit, level: TopLevel, module: types.ModuleType) -> None:
    """Last of all, since a module that is loaded again may register itself again."""

    def load(outline: Outline) -> tuple[dict[str, Any], list[Any]]:
        scope = {name: value for name, value in vars(module).items() if name.startswith("__")}
        uses.clear()
        spoiled.clear()
        try:
            with bench.surroundings.watching(_SECONDS_TO_LOAD):
                exec(compile(outline.source, scope["__file__"], "exec", dont_inherit=True), scope)
        except (Exception, SystemExit, Unusable) as error:
            raise NeedsPerson(f"{edit.path} cannot be loaded again to compare it ({error!r})") from None
        return scope, uses[:]

    new = load(edit.new)
    if edit.gone or not level.only_adds:
        old = load(edit.old)
        if old[1] != new[1]:
            raise NeedsPerson(f"Loading {edit.path} prints or logs something else")
        level.compare(old[0], new[0])

"""Compares each pair of a request, in a fork of its own where the system has them, and writes a verdict for each."""

from __future__ import annotations

import contextlib
import functools
import gc
import json
import os
import signal
import sys
import tempfile
import warnings
from typing import Any, Container

from .excerpts import Excerpts
from .importing import Importer
from .outline import Edit
from .places import places
from .project import Project
from .same_behaviour import Bench, require_same_behaviour
from .same_code import is_same_code, new_code_loads
from .seeds import logs_in
from .stand_ins import Unusable
from .surroundings import Surroundings
from .verdicts import Differs, Doubtful, NeedsPerson, Unproven

_MORE_MEMORY = 2**29
_CPU_SECONDS = 60
"""For a pair. This ends what no signal handler can interrupt, such as one huge multiplication."""


def main(request_file: str) -> None:
    with open(request_file, encoding="utf-8") as file:
        request = json.load(file)
    folder = os.path.dirname(request_file)
    places.root, places.temporary = request["root"], os.path.join(folder, "temporary")
    os.makedirs(places.temporary, exist_ok=True)
    tempfile.tempdir = places.temporary
    sys.path[:] = [*request["search"], *(each for each in sys.path[1:] if each not in request["search"])]
    sys.dont_write_bytecode, sys.argv[1:] = True, []
    with contextlib.suppress(OSError):
        os.chdir(request["folder"])
    warnings.simplefilter("ignore")
    gc.set_threshold(50_000)
    surroundings = Surroundings()
    importer = Importer(surroundings, request["modules"], request["django"])
    project = Project(places.root, request["paths"])
    bench = Bench(project, importer, surroundings, request["calls"], request["confined"])
    logs_in(request["calls"])  # Once, for all forks.
    for index, files in request["pairs"]:
        known = project.knowing(request["internal"].get(request["ids"][index], ()), [each["path"] for each in files])
        _settle(bench._replace(project=known), files, os.path.join(folder, f"{index}.json"), request["modules"])
    os._exit(0)  # The project's threads and exit handlers have nothing to finish.


_excerpts = Excerpts()


@functools.lru_cache(maxsize=4)
def _read(name: str) -> bytes:
    with open(name, "rb") as file:
        return file.read()


def _settle(bench: Bench, files: list[dict[str, Any]], result: str, imported: Container[str]) -> None:
    try:
        edits = _edits_to_run(bench, files, imported)
    except Unproven as reason:
        return _write(result, {"missing": str(reason)})
    if not edits:
        return _write(result, {"evidence": "same_code"})
    if sys.platform == "win32":
        _write(result, _behaviour(bench, edits))
        _excerpts.forget()  # Its trees now hold probes.
        return bench.importer.forget()
    with contextlib.suppress(Unproven):  # Every later fork gains from what is loaded here.
        bench.importer.load({edit.path: edit.old.source for edit in edits})
    if child := os.fork():
        os.waitpid(child, 0)
        return None
    try:
        _limit_this_process()
        _write(result, _behaviour(bench, edits))
    finally:
        os._exit(0)


def _limit_this_process() -> None:
    """A changed input may ask for any amount of memory, and must then fail by itself, without the batch."""
    if sys.platform != "win32":
        import resource

        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
        with contextlib.suppress(OSError, ValueError), open("/proc/self/statm", encoding="ascii") as sizes:
            most = int(sizes.read().split()[0]) * resource.getpagesize() + _MORE_MEMORY
            resource.setrlimit(resource.RLIMIT_AS, (most, most))


def _write(result: str, verdict: dict[str, Any]) -> None:
    with open(result, "w", encoding="utf-8") as file:
        json.dump(verdict, file)


def _edits_to_run(bench: Bench, files: list[dict[str, Any]], imported: Container[str]) -> list[Edit]:
    """Those that do not compile to the same code."""
    try:
        edits = [
            _excerpts.edit(f["path"], _read(f["before"]), _read(f["after"]), f["function"], *map(_read, f["hollow"]))
            for f in files
        ]
        tests = [new_code_loads if each["is_alike"] else is_same_code for each in files]
        edits = [edit for edit, test in zip(edits, tests) if not test(bench.project, edit)]
    except (SyntaxError, ValueError, RecursionError) as error:
        raise NeedsPerson(f"Python {sys.version.split()[0]} cannot compile it ({error})") from None
    if any(file["is_test"] and file["path"] == edit.path for file in files for edit in edits):
        raise NeedsPerson("It is no known respelling of a test, and a test that still passes may have become weaker")
    if not bench.confined and any(edit.path not in imported for edit in edits):
        raise Unproven("The checks do not load it, and with no sandbox nothing else may. A test of it would prove it.")
    return edits


def _behaviour(bench: Bench, edits: list[Edit]) -> dict[str, Any]:
    try:
        require_same_behaviour(bench, edits)
    except Differs as difference:
        return {"difference": difference.args}
    except Unproven as reason:
        return {"missing": str(reason), "final": isinstance(reason, Doubtful)}
    except (Exception, Unusable) as error:
        return {"missing": str(NeedsPerson(f"Its versions could not be run side by side ({error!r})"))}
    return {"evidence": "same_behaviour"}

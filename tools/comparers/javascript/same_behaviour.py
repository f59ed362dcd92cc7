"""Runs the old and the new JavaScript side by side, on the checks' own calls and on small changes to those."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict

from tree_sitter import Node

from ....core.guards.testing import is_test_file
from ....core.languages.grammar import items
from ....core.languages.source import descendants
from ....core.model.fix import Difference
from ....core.proof.sameness import Pair, Verdict, Versions
from ..lab import Lab
from .changes import Version, functions_to_run, mark_changes, obstacle
from .domains import constants_in, declared_kinds, descends, tested_kinds
from .modules import Imports, loadable
from .node import File, as_javascript, is_typescript, run_script
from .outline import Entry, Outline
from .probes import Probe, Probed
from .recording import name_for, recorded_calls
from .same_code import NO_TYPESCRIPT, changes_other_files, versions_in
from .scopes import bound_by
from .syntax import part, text, tree_of

_SECONDS_A_FIX = 60
_A_TEST = "It edits a test, and a test that still passes may have become weaker. It takes a person to judge that."
_NO_NODE = "Node could not be started. With `node` on the PATH, the old and the new code can be compared."
_STOPPED = "Running the old and the new code took too much time or memory, so it takes a person to judge the edit."


class _Unproven(Exception):
    pass


class JavaScriptSideBySide:
    languages = ("javascript", "typescript")

    async def compare(self, lab: Lab, pairs: Sequence[Pair]) -> Mapping[str, Verdict]:
        verdicts = {
            pair.id: Verdict(missing=_A_TEST, final=True)
            for pair in pairs
            if any(is_test_file(f.path) for f in pair.files)
        }
        pairs = [pair for pair in pairs if pair.id not in verdicts]
        imports = Imports(lab)
        versions = versions_in(pairs)
        around = {file for path, body in versions for file in imports.closure({path: body}).items() if file[0] != path}
        around |= {(path, lab.worktree.read(path) or b"") for path, _ in versions}
        emitted = await as_javascript(lab, versions | around)
        jobs: list[dict[str, object]] = []
        for pair in pairs:
            try:
                jobs.append(_job(pair, emitted, imports))
            except _Unproven as reason:
                verdicts[pair.id] = Verdict(missing=str(reason))
            except (RecursionError, ValueError):
                verdicts[pair.id] = Verdict(missing="The code is too unusual to be compared, so it takes a person.")
        if jobs:
            calls = await recorded_calls(lab, {path for path, _ in versions})
            modules = {
                path: {"code": loadable(emitted[path, body]), "imports": imports.of(path, body)}
                for path, body in around
                if (path, body) in emitted
            }
            verdicts |= await _run(lab, {"calls": str(calls), "modules": modules, "confined": lab.confined}, jobs)
        return verdicts


async def _run(lab: Lab, request: Mapping[str, object], jobs: list[dict[str, object]]) -> dict[str, Verdict]:
    """In one process. If a job ends it, it and the jobs after it get another."""
    verdicts: dict[str, Verdict] = {}
    while jobs:
        asked = {**request, "jobs": jobs, "seconds": _SECONDS_A_FIX}
        answers = await run_script(lab, "compare.cjs", asked, 30 + _SECONDS_A_FIX * min(len(jobs), 10))
        if not answers:
            return verdicts | {str(job["id"]): Verdict(missing=_NO_NODE) for job in jobs}
        for answer in answers:
            difference = Difference(**answer["difference"]) if "difference" in answer else None
            missing = _STOPPED if "started" in answer else answer.get("missing", "")
            evidence = "same_behaviour" if answer.get("same") else None
            verdicts[answer["id"]] = Verdict(evidence, difference, missing, "final" in answer)
        hung = answers[-1]["id"] if "started" in answers[-1] else None
        again = [job | {"hasHung": True} for job in jobs if job["id"] == hung and "hasHung" not in job]
        jobs = [*(job for job in jobs if job["id"] not in verdicts), *again]
    return verdicts


def _job(pair: Pair, emitted: Mapping[File, bytes], imports: Imports) -> dict[str, object]:
    old_probes, new_probes = list[Probe](), list[Probe]()
    files: list[dict[str, object]] = []
    for file in pair.files:
        old, new = (_version(emitted.get((file.path, body))) for body in (file.before, file.after))
        if changes_other_files(file, metadata=False):
            raise _Unproven("It changes an enum, whose values the compiler copies into other files.")
        mark_changes(old, new)
        if not (old.changed or new.changed):
            if len(pair.files) > 1 and old.body == new.body:
                continue
            if not any(version.is_unused(entry) for version in (old, new) for entry in version.entries.values()):
                raise _Unproven("The same words now make another program, and nothing shows where it differs.")
        files.append({
            "path": file.path,
            "calls": name_for(file.path),
            "imports": imports.of(file.path, file.before) | imports.of(file.path, file.after),
            "old": _side(old, Probed(old, new, False, old_probes)),
            "new": _side(new, Probed(new, old, True, new_probes)),
            "functions": list(_functions(file, old, new, pair.internal)),
            "newGlobals": sorted(new.scopes.free - old.scopes.free),
            "obstacle": obstacle(old, new),
        })  # fmt: skip
    if not files:
        raise _Unproven("It changes types that decorators may read while the program runs.")
    return {
        "id": pair.id,
        "files": files,
        "internal": sorted(pair.internal),
        "probes": {"old": [*map(asdict, old_probes)], "new": [*map(asdict, new_probes)]},
    }


def _version(body: bytes | None) -> Version:
    if body is None:
        raise _Unproven(NO_TYPESCRIPT)
    if not (root := tree_of("emitted.js", body)):
        raise _Unproven("The file's syntax is not plain JavaScript, so its versions cannot be run side by side.")
    return Version(body, root)


def _side(version: Version, probed: Probed) -> dict[str, object]:
    return {
        "code": loadable(probed.code),
        "entries": {key: {"member": each.member, "kind": each.kind} for key, each in version.entries.items()},
        "patterns": [text(token) for token in version.changed if token.type == "regex"],
    }


def _functions(file: Versions, old: Version, new: Version, internal: Collection[str]) -> Iterator[dict[str, object]]:
    typed = tree_of(file.path, file.before) if is_typescript(file.path) else None
    signatures = {entry.key: entry.node for entry in Outline(typed).entries} if typed else {}
    distances = functions_to_run(old, new)
    changed = [token.parent or token for version in (new, old) for token in version.changed]
    edited = [
        entry.node
        for each in (new, old)
        for key, entry in each.entries.items()
        if not distances.get(key, key in old.entries and key in new.entries)
    ]
    before, after = (set(constants_in(version.changed)["numbers"]) for version in (old, new))
    for key, distance in sorted(distances.items(), key=lambda each: each[1]):
        own = [old.entries[key].node, new.entries[key].node]
        is_internal = key.rpartition(".")[2] in internal
        near = [*changed, *own, *edited]
        yield {
            "key": key,
            "distance": distance,
            "sameParameters": not is_internal and _parameters(old.entries[key], new.entries[key]),
            "isInternal": is_internal,
            "parameters": [text(next(bound_by(each), None)) for each in _listed(own[0])],
            "tested": tested_kinds(own[0]),
            "descends": any(descends(each, key.rpartition(".")[2]) for each in own),
            "declared": declared_kinds(typed, signatures[key]) if typed and key in signatures else [],
            "constants": constants_in([*near, *_definitions(old, near), *_definitions(new, near)]),
            "limits": list(before ^ after),
            "converts": any(node.type == "template_string" or text(node) in {"String", "toString", "concat", "join"}
                            for holder in changed for node in descendants(holder)),
        }  # fmt: skip


def _listed(function: Node) -> list[Node]:
    return [only] if (only := part(function, "parameter")) else items(part(function, "parameters"))


def _parameters(old: Entry, new: Entry) -> bool:
    """Whether a call of the old function means the same to the new one: no parameter has moved."""

    def places(entry: Entry) -> dict[str, int]:
        return {text(name): index for index, each in enumerate(_listed(entry.node)) for name in bound_by(each)}

    before, after = places(old), places(new)
    return all(after.get(name, index) == index for name, index in before.items())


def _definitions(version: Version, nodes: Sequence[Node]) -> Iterator[Node]:
    """Of the top-level names that these nodes use."""
    bindings = (version.scopes.of.get(node) for holder in nodes for node in descendants(holder))
    for binding in dict.fromkeys(each for each in bindings if each and version.is_top_level(each.scope)):
        if declaration := binding.declarations[0].parent:
            yield declaration

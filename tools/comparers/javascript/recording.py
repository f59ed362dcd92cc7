"""Records the calls that the project's checks make to the functions of all flagged files, in one run."""

import json
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path
from string import Template

from tree_sitter import Node

from ....core.guards.testing import is_test_file
from ....core.languages import language_of
from ....core.languages.grammar import items
from ....core.languages.source import descendants, outward
from ..lab import Lab
from .node import folder_of
from .outline import Entry, Outline, open_private_members
from .syntax import FUNCTIONS, Rewrite, has, leaves, opening, part, text, tree_of

# Jest lets a hoisted mock factory use only outer names that begin with `mock`. `[require][0]` hides from bundlers.
_HOOK = Template(
    "\nfunction mockRecord(file, key, self, args, made, outer) { try { if (!mockRecord.to) {"
    " var host = globalThis.process, modules = host.getBuiltinModule && host.getBuiltinModule('module');"
    " mockRecord.to = (modules ? modules.createRequire($script) : [require][0])($script).recorder($folder); }"
    " return mockRecord.to(file, key, self, args, made, outer); } catch (ignored) {} }\n"
)
_UNCHECKED = "// @ts-nocheck\n/* eslint-disable */\n"
_MOST_RUNS = 2
"""A second run serves the files that a fix edits though no finding names them."""


def name_for(path: str) -> str:
    return sha256(path.encode(errors="surrogateescape")).hexdigest()[:16]


async def recorded_calls(lab: Lab, paths: Collection[str]) -> Path:
    """A folder with a subfolder for each file, named by `name_for`."""
    folder = folder_of(lab) / "calls"
    folder.mkdir(exist_ok=True)
    log = folder / "runs.json"
    runs: list[list[str]] = json.loads(log.read_bytes()) if log.exists() else []
    done = {path for run in runs for path in run}
    if set(paths) - done and len(runs) < _MOST_RUNS:
        wanted = sorted(path for path in {*paths, *lab.flagged()} - done if _is_recorded(path))
        files = {path: body for path in wanted if (body := _with_hooks(path, lab.worktree.read(path) or b"", folder))}
        for path in files:
            (folder / name_for(path)).mkdir(exist_ok=True)
        if files:
            await lab.run_checks(files, {})
        log.write_text(json.dumps([*runs, [*wanted, *paths]]), "utf-8")
    return folder


def _is_recorded(path: str) -> bool:
    language = language_of(path)
    return language is not None and language.name in {"javascript", "typescript"} and not is_test_file(path)


def _with_hooks(path: str, body: bytes, folder: Path) -> bytes:
    body = body.removeprefix(b"\xef\xbb\xbf")
    if not (root := tree_of(path, body)):
        return b""
    entries = {entry.node: entry for entry in Outline(root).entries if entry.node.type in FUNCTIONS}
    if not entries:
        return b""
    rewrite = Rewrite(body)
    rewrite.insert(body.find(b"\n") + 1 if body.startswith(b"#!") else 0, _UNCHECKED)
    open_private_members(root, rewrite)
    for node, entry in entries.items():
        for function in (each for each in descendants(node) if each.type in FUNCTIONS):
            if function == node or _may_outlive_the_call(function):
                _hook(rewrite, function, entry, name_for(path))
    script = folder.parent / "scripts" / "record.cjs"
    return rewrite.result() + _HOOK.substitute(script=json.dumps(str(script)), folder=json.dumps(str(folder))).encode()


def _may_outlive_the_call(function: Node) -> bool:
    call = next((each for each in outward(function.parent) if each.type != "arguments"), function)
    method = text(part(part(call, "function") or call, "property"))
    return method not in {"map", "filter", "forEach", "reduce", "some", "every", "find", "sort", "replace", "flatMap"}


def _hook(rewrite: Rewrite, function: Node, entry: Entry, file: str) -> None:
    is_entry, is_arrow = function == entry.node, function.type == "arrow_function"
    constructs = text(part(function, "name")) == "constructor"
    has_this = not constructs and (not is_arrow or (is_entry and entry.kind == "field"))
    this = "this" if has_this and any(token.type in {"this", "super"} for token in leaves(function)) else "void 0"
    may_construct = constructs or (function.type.startswith("function_") and not has(function, "async"))
    outer = "" if is_entry else ", typeof mockCall == 'object' && mockCall"

    def call(arguments: str) -> str:
        # A function's text may be sent elsewhere to run, where the hook does not exist.
        made = "!!new.target" if may_construct else "false"
        record = (
            f'mockRecord("{file}", {json.dumps(entry.key if is_entry else "")}, {this}, {arguments}, {made}{outer})'
        )
        return f"{'var mockCall = ' * is_entry}typeof mockRecord == 'function' && {record};"

    if is_arrow:
        # An arrow function has no `arguments`, so another with as many parameters stands before it.
        listed = ", ".join([*(f"mock{index}" for index in range(_arity(function))), "...mockRest"])
        rewrite.wrap(function, f"({listed}) => {{ {call(f'[{listed}]')} return (", f")({listed}); }}")
    elif body := part(function, "body"):
        rewrite.insert(opening(body), f";{call('arguments')}")


def _arity(function: Node) -> int:
    parameters = items(listed) if (listed := part(function, "parameters")) else [function]
    optional = (each != function and (text(each).startswith("...") or has(each, "=")) for each in parameters)
    return next((index for index, is_optional in enumerate(optional) if is_optional), len(parameters))

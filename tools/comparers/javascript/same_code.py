"""Finds the edits after which a file is the same JavaScript program as before."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from tree_sitter import Node

from ....core.languages.source import descendants, outward
from ....core.proof.sameness import Pair, Verdict, Versions
from ....core.text.line_diff import shared_ends
from ..lab import Lab
from .flow.module import takes_same_steps
from .node import File, as_javascript, is_typescript
from .normal_form import normal_form
from .syntax import FUNCTIONS, leaves, text, tree_of

NO_TYPESCRIPT = (
    "The project's TypeScript could not compile it. With `typescript` in the worktree's `node_modules`, "
    "the old and the new code can be compared."
)


class JavaScriptSameCode:
    languages = ("javascript", "typescript")

    async def compare(self, lab: Lab, pairs: Sequence[Pair]) -> Mapping[str, Verdict]:
        emitted = await as_javascript(lab, versions_in(pairs))
        metadata = any(is_typescript(path) for path, _ in emitted) and _emits_metadata(lab)
        same = (pair for pair in pairs if all(_is_same(lab, file, emitted, metadata) for file in pair.files))
        return {pair.id: Verdict("same_code") for pair in same}


def versions_in(pairs: Sequence[Pair]) -> set[File]:
    return {(file.path, body) for pair in pairs for file in pair.files for body in (file.before, file.after)}


def changes_other_files(file: Versions, metadata: bool) -> bool:
    """Whether the compiler may now emit something else for the files that import this one."""
    return (
        is_typescript(file.path)
        and len({_inlined(file.path, body, metadata) for body in (file.before, file.after)}) > 1
    )


def _is_same(lab: Lab, file: Versions, emitted: Mapping[File, bytes], metadata: bool) -> bool:
    old, new = emitted.get((file.path, file.before)), emitted.get((file.path, file.after))
    if old is None or new is None or changes_other_files(file, metadata):
        return False
    if is_typescript(file.path) and old == new:
        return True
    before, after = tree_of("emitted.js", old), tree_of("emitted.js", new)
    try:
        if not before or not after:
            return False
        is_private = partial(_is_private_method, lab, file)
        ours, theirs = _changed_parts(before, old, after, new)
        return normal_form(ours) == normal_form(theirs) or takes_same_steps(before, after, is_private)
    except (RecursionError, ValueError):
        return False


def _changed_parts(before: Node, old: bytes, after: Node, new: bytes) -> tuple[Node, Node]:
    """The smallest function whose body holds the whole edit, so that a long file costs no more than a short one."""
    head, tail = shared_ends(old, new)
    found: list[dict[tuple[int, int], Node]] = []
    for root, size in ((before, len(old)), (after, len(new))):
        inner = root.descendant_for_byte_range(head, size - tail) or root
        bodies = (each for each in (inner, *outward(inner)) if each.type == "statement_block")
        holding = (each for each in bodies if each.start_byte < head and size - tail < each.end_byte)
        found.append(
            {(e.start_byte, size - e.end_byte): e.parent for e in holding if e.parent and e.parent.type in FUNCTIONS}
        )
    return next(((each, found[1][place]) for place, each in found[0].items() if place in found[1]), (before, after))


def _is_private_method(lab: Lab, file: Versions, name: str) -> bool:
    """It is marked so, and no other file has that word, so no subclass replaces it."""
    is_marked = name.startswith("_") or re.search(
        rb"\bprivate %b\b" % re.escape(name.encode()), file.before + file.after
    )
    return bool(is_marked) and {*(lab.worktree.git.ask("grep", "-lzwF", "-e", name) or "").split("\0")} <= {
        "",
        file.path,
    }


def _inlined(path: str, body: bytes, metadata: bool) -> tuple[str, ...]:
    """An enum's values are copied to where they are used, and a decorator's metadata says what an alias stands for."""
    kinds = {"enum_declaration", *(("type_alias_declaration",) if metadata else ())}
    if not (root := tree_of(path, body)):
        return (repr(body),) if metadata or re.search(rb"\benum\b", body) else ()
    return tuple(text(token) for node in descendants(root) if node.type in kinds for token in leaves(node))


def _emits_metadata(lab: Lab) -> bool:
    settings = (path for path in lab.paths if re.search(r"(?:^|/)tsconfig[^/]*\.json$", path))
    return any(re.search(rb'"emitDecoratorMetadata"\s*:\s*true', lab.worktree.read(path) or b"") for path in settings)

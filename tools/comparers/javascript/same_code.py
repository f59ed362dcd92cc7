"""Finds the edits after which a file is the same JavaScript program as before."""

import re
from collections.abc import Mapping, Sequence

from ....core.languages.source import descendants
from ....core.proof.sameness import Pair, Verdict, Versions
from ..lab import Lab
from .node import File, as_javascript, is_typescript
from .normal_form import normal_form
from .syntax import leaves, text, tree_of

NO_TYPESCRIPT = (
    "The project's TypeScript could not compile it. With `typescript` in the worktree's `node_modules`, "
    "the old and the new code can be compared."
)


class JavaScriptSameCode:
    languages = ("javascript", "typescript")

    async def compare(self, lab: Lab, pairs: Sequence[Pair]) -> Mapping[str, Verdict]:
        emitted = await as_javascript(lab, versions_in(pairs))
        metadata = any(is_typescript(path) for path, _ in emitted) and _emits_metadata(lab)
        same = (pair for pair in pairs if all(_is_same(file, emitted, metadata) for file in pair.files))
        return {pair.id: Verdict("same_code") for pair in same}


def versions_in(pairs: Sequence[Pair]) -> set[File]:
    return {(file.path, body) for pair in pairs for file in pair.files for body in (file.before, file.after)}


def changes_other_files(file: Versions, metadata: bool) -> bool:
    """Whether the compiler may now emit something else for the files that import this one."""
    return (
        is_typescript(file.path)
        and len({_inlined(file.path, body, metadata) for body in (file.before, file.after)}) > 1
    )


def _is_same(file: Versions, emitted: Mapping[File, bytes], metadata: bool) -> bool:
    old, new = emitted.get((file.path, file.before)), emitted.get((file.path, file.after))
    if old is None or new is None or changes_other_files(file, metadata):
        return False
    if is_typescript(file.path) and old == new:
        return True
    before, after = tree_of("emitted.js", old), tree_of("emitted.js", new)
    try:
        return bool(before and after and normal_form(before) == normal_form(after))
    except (RecursionError, ValueError):
        return False


def _inlined(path: str, body: bytes, metadata: bool) -> tuple[str, ...]:
    """An enum's values are copied to where they are used, and a decorator's metadata says what an alias stands for."""
    kinds = {"enum_declaration", *(("type_alias_declaration",) if metadata else ())}
    if not (root := tree_of(path, body)):
        return (repr(body),) if metadata or re.search(rb"\benum\b", body) else ()
    return tuple(text(token) for node in descendants(root) if node.type in kinds for token in leaves(node))


def _emits_metadata(lab: Lab) -> bool:
    settings = (path for path in lab.paths if re.search(r"(?:^|/)tsconfig[^/]*\.json$", path))
    return any(re.search(rb'"emitDecoratorMetadata"\s*:\s*true', lab.worktree.read(path) or b"") for path in settings)

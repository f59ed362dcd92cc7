"""Turns a role's edits into whole files."""

from collections.abc import Collection, Mapping, Sequence

from ...core.editing.exact import find_replacement, splice
from ...core.errors import Refusal
from ...core.model.proposal import Edit
from ...core.tasks.limits import is_protected
from ...core.tasks.task import Task
from ...core.text.document import Document
from ...core.text.span import TextEdit
from ...tools.git.revision import Unreadable
from ..proposers.code_search import may_serve
from .context import TaskContext


def require_editable(context: TaskContext[Task], path: str) -> None:
    """Raises Refusal. A file that does not exist is checked again in the worktree."""
    session, name = context.session, repr(path[:200])
    parts, folder = path.split("/"), session.run.folder
    if is_protected(path) or {"", "..", "."}.intersection(parts) or (folder and not path.startswith(f"{folder}/")):
        raise Refusal("edit", f"{name} may not change: it lies outside the project, or sets up CI, git or the checks.")
    if path in session.sources.revision.paths:
        try:
            session.sources.revision.read(path)
        except Unreadable as error:
            raise Refusal("edit", f"{name} may not change: {error}.") from None
        if not may_serve(session.sources, path):
            raise Refusal("edit", f"{name} may not change: it may hold credentials.")


def edited(
    context: TaskContext[Task], edits: Sequence[Edit], shown: Mapping[str, Sequence[range]], over: Mapping[str, bytes]
) -> dict[str, bytes]:
    """The files that change, whole. Raises Refusal."""
    wanted: dict[str, list[TextEdit]] = {}
    documents: dict[str, Document] = {}
    placeholders = context.placeholders(edit.path for edit in edits)
    for edit in edits:
        path = edit.path
        document = documents.setdefault(path, Document.of(over[path]) if path in over else context.before(path))
        for each in (each for each in edit.replacements if each.old or each.new):
            try:
                wanted.setdefault(path, []).append(
                    find_replacement(document, each, shown.get(path, ()), placeholders.restore)
                )
            except Refusal as refusal:
                raise Refusal("edit", f"In {path[:200]}: {refusal.reason}") from None
    files = {path: documents[path].bom + splice(documents[path], each) for path, each in wanted.items()}
    return {path: content for path, content in files.items() if content != documents[path].content}


def diff_of(context: TaskContext[Task], files: Mapping[str, bytes]) -> str:
    placeholders = context.placeholders(files)
    return "".join(
        placeholders.diff(path, context.before(path), Document.of(content)) for path, content in files.items()
    )


def uncreatable(context: TaskContext[Task], paths: Collection[str]) -> list[str]:
    session = context.session
    new = (
        path for path in paths if path not in session.sources.revision.paths and not session.worktree.may_create(path)
    )
    return [f"{path} cannot be created: git ignores it, or its name is not plain." for path in new]

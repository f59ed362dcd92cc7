"""Turns a role's edits into whole files, and holds them to the guards. Nothing here runs any of the code."""

from collections.abc import Collection, Mapping, Sequence

from ...core.editing.exact import find_replacement, splice
from ...core.editing.formatting import blocks_of, is_near
from ...core.errors import Refusal
from ...core.guards import check_guards, risks_of
from ...core.guards.change import FileEdit
from ...core.guards.testing import is_test_file
from ...core.model.finding import Finding
from ...core.model.job import JobKind
from ...core.model.proposal import Edit
from ...core.tasks.limits import is_protected, new_unsafe_code
from ...core.tasks.task import Task
from ...core.text.document import Document
from ...core.text.span import TextEdit
from ...tools.git.revision import Unreadable
from ..proof.formatting import run_formatters
from ..proposers.context import may_serve
from .context import TaskContext

CHANGED_ASSERTION = "changes the assertion"


def require_editable(context: TaskContext[Task], path: str) -> None:
    """Raises Refusal. A file that does not exist is checked again in the worktree."""
    session, name = context.session, repr(path[:200])
    parts, folder = path.split("/"), session.run.folder
    if is_protected(path) or {"", "..", "."}.intersection(parts) or (folder and not path.startswith(f"{folder}/")):
        raise Refusal("edit", f"{name} may not change: it lies outside the project, or sets up CI, git or the checks.")
    if path in session.revision.paths:
        try:
            session.revision.read(path)
        except Unreadable as error:
            raise Refusal("edit", f"{name} may not change: {error}.") from None
        if not may_serve(session, path):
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


def screen(
    context: TaskContext[Task], files: Mapping[str, tuple[bytes, bytes]], kind: JobKind
) -> tuple[list[str], list[str]]:
    """Of files before and after: the guards' objections, and the risks that a person should know of."""
    objections, risks = list[str](), list[str]()
    for path, contents in files.items():
        (before, after), test = (Document.of(each).body for each in contents), is_test_file(path)
        # The guards take hints from a finding's words, so none of the report's are used.
        change = FileEdit(path, before, after, (Finding("task", "", path),), job_kind=kind)
        try:
            check_guards(change)
        except Refusal as refusal:
            objections.append(f"In {path}: {refusal.reason}")
            continue
        unsafe = [f"{path} gains unsafe code: {each}" for each in new_unsafe_code(path, before, after) if not test]
        (objections if kind == "bugfix" else risks).extend(unsafe)
        risks += [f"{path} {risk}" for risk in risks_of(change) if not test or risk.startswith(CHANGED_ASSERTION)]
    hide = context.placeholders(files).hide
    return list(map(hide, objections)), list(map(hide, risks))


def uncreatable(context: TaskContext[Task], paths: Collection[str]) -> list[str]:
    session = context.session
    new = (path for path in paths if path not in session.revision.paths and not session.worktree.may_create(path))
    return [f"{path} cannot be created: git ignores it, or its name is not plain." for path in new]


async def formatted(context: TaskContext[Task], files: Mapping[str, bytes]) -> dict[str, bytes]:
    """With what `--format` changes at the edited lines. The rest of a file stays as it is."""
    session, result = context.session, dict(files)
    if session.settings.format:
        session.worktree.show(files)
        documents = {path: context.before(path).become(content) for path, content in files.items()}
        for path, body in (await run_formatters(session, documents))[0].items():
            document, old = documents[path], set(context.before(path).ids)
            lines = {number for number, line in enumerate(document.ids, 1) if line not in old}
            near = (block for block in blocks_of(document, body) if lines and is_near(document, block, lines))
            result[path] = document.apply(hunk for block in near for hunk in block).content
    return result

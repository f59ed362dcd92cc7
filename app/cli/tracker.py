"""The tracker's commands. They load little, since people and agents call them all day."""

import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ...core.errors import UsageError
from ...core.text.wording import comma_separated
from ...core.tracker.rows import Kind, Relation, Row
from ...tools.files.text_file import read_limited
from ...tools.tracker.folder import LARGEST_ROWS
from .options import Json, Repo, typed_or_piped

Name = Annotated[str, Argument(metavar="ID", help="Its id.")]
Description = Annotated[
    str | None, Option("--description", "-d", metavar="TEXT", help="In Markdown, or - for the input. `[[ID]]` links.")
]
Priority = Annotated[int | None, Option("--priority", "-p", metavar="N", min=0, max=4, help="From 0, the most urgent.")]
Parent = Annotated[str | None, Option(metavar="ID", help="The spec or issue that it is part of.")]
Tags = Annotated[list[str] | None, Option("--tags", "--tag", metavar="TAGS", help="With commas between them.")]
Status = Annotated[
    str | None, Option("--status", "-s", metavar="open|in_progress|blocked|needs_review|closed", help="How it stands.")
]
Assignee = Annotated[str | None, Option("--assignee", "-a", metavar="NAME", help="Who works on it.")]
Title = Annotated[str | None, Option("--title", metavar="TEXT", help="A new title.")]
NewTitle = Annotated[str, Argument(metavar="TITLE", help="One line.")]
Archived = Annotated[
    bool | None, Option("--archive/--unarchive", help="Hide it, or bring it back.", show_default=False)
]
AddTags = Annotated[list[str] | None, Option("--add-tag", metavar="TAGS", help="Add these, and keep the others.")]
RemoveTags = Annotated[list[str] | None, Option("--remove-tag", metavar="TAGS", help="Take these away.")]
Search = Annotated[str | None, Option("--search", metavar="WORDS", help="In the id, title, tags and text.")]
Limit = Annotated[int | None, Option(metavar="N", min=1, max=10**9, help="Only so many. Default: all.")]
OnlyArchived = Annotated[bool, Option("--archived", help="List the archive instead.")]


def ready(repo: Repo = None, limit: Limit = None, as_json: Json = False) -> None:
    """The open issues that nothing blocks, the most urgent first."""
    from ...tools.tracker.access import opened
    from .show_tracker import show_briefs

    with opened(repo) as tracker:
        if as_json:
            print(f'{{"issues": [{b",".join(tracker.ready_lines(limit)).decode()}]}}')
        else:
            show_briefs(tracker.ready_briefs(limit), "No issue is ready.")


def plain_ready(words: list[str]) -> bool:
    """Runs the usual forms of `ready`, if it is one. Typer's parsing would take longer than the command does."""
    match [word for word in words if word != "--json"]:
        case ["ready"]:
            ready(as_json="--json" in words)
        case ["ready", "--repo", repo]:
            ready(Path(repo), as_json="--json" in words)
        case _:
            return False
    return True


def create_issue(
    title: NewTitle,
    description: Description = None,
    priority: Priority = None,
    parent: Parent = None,
    tags: Tags = None,
    assignee: Assignee = None,
    status: Status = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Add an issue."""
    _create(
        "issue", _fields(title, description, priority, parent, tags, assignee=assignee, status=status), repo, as_json
    )


def create_spec(
    title: NewTitle,
    description: Description = None,
    priority: Priority = None,
    parent: Parent = None,
    tags: Tags = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Add a spec."""
    _create("spec", _fields(title, description, priority, parent, tags), repo, as_json)


def list_issues(
    status: Status = None,
    priority: Priority = None,
    assignee: Assignee = None,
    parent: Parent = None,
    tags: Tags = None,
    search: Search = None,
    archived: OnlyArchived = False,
    limit: Limit = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """List or search the issues."""
    from ...core.tracker.fields import status_of

    wanted = {"status": status and status_of(status), "assignee": assignee, "priority": priority, "parent": parent}
    _list("issue", repo, as_json, tags=comma_separated(tags), search=search, archived=archived, limit=limit, **wanted)


def list_specs(
    priority: Priority = None,
    parent: Parent = None,
    tags: Tags = None,
    search: Search = None,
    archived: OnlyArchived = False,
    limit: Limit = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """List or search the specs."""
    wanted = {"priority": priority, "parent": parent, "tags": comma_separated(tags)}
    _list("spec", repo, as_json, search=search, archived=archived, limit=limit, **wanted)


def show_of(kind: Kind) -> Callable[..., None]:
    def show(id: Name, repo: Repo = None, as_json: Json = False) -> None:
        """Its text, links, feedback and events."""
        from ...tools.tracker.access import opened
        from ..operations.tracker import items
        from .show_tracker import emit_row, show_item

        with opened(repo) as tracker:
            emit_row(items.show(tracker, id, kind), show_item, as_json)

    return show


def update_issue(
    id: Name,
    title: Title = None,
    description: Description = None,
    status: Status = None,
    priority: Priority = None,
    assignee: Assignee = None,
    parent: Parent = None,
    tags: Tags = None,
    add_tag: AddTags = None,
    remove_tag: RemoveTags = None,
    archive: Archived = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Change an issue. An empty value clears the parent or the assignee."""
    fields = _fields(title, description, priority, parent, tags, assignee=assignee, status=status, archived=archive)
    _update("issue", id, fields, (add_tag, remove_tag), repo, as_json)


def update_spec(
    id: Name,
    title: Title = None,
    description: Description = None,
    priority: Priority = None,
    parent: Parent = None,
    tags: Tags = None,
    add_tag: AddTags = None,
    remove_tag: RemoveTags = None,
    archive: Archived = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Change a spec. Feedback follows its lines."""
    fields = _fields(title, description, priority, parent, tags, archived=archive)
    _update("spec", id, fields, (add_tag, remove_tag), repo, as_json)


def close_issues(
    ids: Annotated[list[str], Argument(metavar="ID...", help="Their ids.")], repo: Repo = None, as_json: Json = False
) -> None:
    """Close issues, which frees those that they block."""
    from ...tools.tracker.access import opened
    from ..operations.tracker import items
    from .show_tracker import emit_row, show_briefs

    with opened(repo) as tracker:
        closed = items.update(tracker, "issue", ids, {"status": "closed"})
    emit_row({"issues": closed}, lambda _: show_briefs(closed), as_json)


def link(
    source: Annotated[str, Argument(metavar="FROM", help="A spec or an issue.")],
    target: Annotated[str, Argument(metavar="TO", help="Another.")],
    relation: Annotated[Relation, Option("--type", "-t", help="What FROM does to TO.")] = "references",
    remove: Annotated[bool, Option("--remove", help="Take the link away.")] = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Relate two specs or issues, as in: FROM blocks TO."""
    from ...tools.tracker.access import opened
    from ..operations.tracker import items
    from .show_tracker import emit_row, tell

    with opened(repo) as tracker:
        edge = items.link(tracker, source, target, relation, remove)
    emit_row(edge, lambda _: tell(f"{'Unlinked' if remove else 'Linked'}: {source} {relation} {target}"), as_json)


def sync(
    watch: Annotated[
        bool, Option("--watch", help="Keep doing so, until stopped. Each change prints a result.")
    ] = False,
    resolve: Annotated[bool, Option("--resolve", help="First merge JSONL that git has left in conflict.")] = False,
    repo: Repo = None,
    as_json: Json = False,
) -> int:
    """Bring the Markdown files and the JSONL into step, both ways."""
    from ..operations.tracker import maintenance
    from .show_tracker import emit_row, show_synced

    if watch:
        maintenance.watch(repo, lambda synced: emit_row(asdict(synced), show_synced, as_json))
    emit_row(asdict(synced := maintenance.sync(repo, resolve)), show_synced, as_json)
    return int(bool(synced.errors))


def merge_driver(base: Path, ours: Path, theirs: Path) -> None:
    """For git. It leaves the result in the second file."""
    from ...tools.tracker.git_setup import merged

    old, mine, other = (read_limited(file, LARGEST_ROWS) for file in (base, ours, theirs))
    content, conflicts = merged(old, mine, other, "version of the JSONL")
    ours.write_bytes(content)
    for name in conflicts:
        print(f"Both sides changed the same text in {name}. Both versions are kept in it, for you.", file=sys.stderr)


def _fields(
    title: str | None, text: str | None, priority: int | None, parent: str | None, tags: list[str] | None, **more: Any
) -> Row:
    fields = {"title": title, "content": typed_or_piped(text), "priority": priority, "parent_id": parent, **more}
    fields["tags"] = comma_separated(tags) if tags else None
    return {key: value for key, value in fields.items() if value is not None}


def _create(kind: Kind, fields: Row, repo: Path | None, as_json: bool) -> None:
    from ...tools.tracker.access import opened
    from ..operations.tracker import items
    from .show_tracker import emit_row, show_briefs

    with opened(repo) as tracker:
        emit_row(items.create(tracker, kind, fields), lambda row: show_briefs([row]), as_json)


def _list(kind: Kind, repo: Path | None, as_json: bool, **terms: Any) -> None:
    from ...tools.tracker.access import opened
    from ...tools.tracker.reading import Query
    from ..operations.tracker import items
    from .show_tracker import emit_row, show_briefs

    with opened(repo) as tracker:
        found = items.listing(tracker, Query(kind, **terms), whole=as_json)
    emit_row(found, lambda _: show_briefs(found[f"{kind}s"], f"No {kind} was found."), as_json)


def _update(
    kind: Kind,
    name: str,
    fields: Row,
    retag: tuple[list[str] | None, list[str] | None],
    repo: Path | None,
    as_json: bool,
) -> None:
    from ...tools.tracker.access import opened
    from ..operations.tracker import items
    from .show_tracker import emit_row, show_briefs

    if not (fields or any(retag)):
        raise UsageError(f"Say what to change. See `sonarremedy {kind} update --help`.")
    with opened(repo) as tracker:
        tags = (set(comma_separated(retag[0])), set(comma_separated(retag[1]))) if any(retag) else None
        emit_row(items.update(tracker, kind, [name], fields, tags)[0], lambda row: show_briefs([row]), as_json)

"""The commands for feedback on specs and issues."""

from typing import Annotated

from typer import Argument, Option

from ...core.tracker.rows import FeedbackType
from .options import Json, Repo, typed_or_piped


def add_feedback(
    target: Annotated[str, Argument(metavar="ON", help="The spec or issue that it is about.")],
    content: Annotated[str, Option("--content", "-c", metavar="TEXT", help="The remark, or - for the input.")],
    source: Annotated[str | None, Argument(metavar="[FROM]", help="The issue whose work brought it up.")] = None,
    kind: Annotated[FeedbackType, Option("--type", "-t", help="What kind of remark it is.")] = "comment",
    line: Annotated[int | None, Option("--line", "-l", metavar="N", help="Anchor it to this line.")] = None,
    text: Annotated[str | None, Option("--text", metavar="TEXT", help="Or to the first line that has this.")] = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Say something of a spec or an issue."""
    from ...tools.tracker.access import opened
    from ..operations.tracker import items
    from .show_tracker import emit_row, show_feedback

    with opened(repo) as tracker:
        said = items.give_feedback(tracker, target, source, typed_or_piped(content) or "", kind, (line, text))
    emit_row(said, show_feedback, as_json)


def list_feedback(
    target: Annotated[str | None, Argument(metavar="[ON]", help="A spec or an issue. Default: all.")] = None,
    everything: Annotated[bool, Option("--all", help="With what is dismissed.")] = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """The feedback on one item, or on all, with where its anchors are now."""
    from ...tools.tracker.access import opened
    from ..operations.tracker import items
    from .show_tracker import emit_row, show_all_feedback

    with opened(repo) as tracker:
        emit_row(items.list_feedback(tracker, target, everything), show_all_feedback, as_json)


def dismiss_feedback(
    id: Annotated[str, Argument(metavar="ID", help="The feedback's id.")],
    undo: Annotated[bool, Option("--undo", help="Bring it back.")] = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Mark feedback as dealt with."""
    from ...tools.tracker.access import opened
    from ..operations.tracker import items
    from .show_tracker import emit_row, show_feedback

    with opened(repo) as tracker:
        emit_row(items.dismiss_feedback(tracker, id, not undo), show_feedback, as_json)

"""sudocode's ten tools, under their own names and with their own parameters."""

from abc import abstractmethod
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from mcp import types
from pydantic import BaseModel, Field

from ...core.tracker.rows import FeedbackType, IssueStatus, Kind, Relation, Row
from ...tools.tracker.access import opened
from ...tools.tracker.folder import TrackerFolder
from ...tools.tracker.reading import Query, Tracker
from ..operations.tracker import items
from .calls import Json
from .descriptions import parsed

_ACTOR = "assistant"
Priority = Annotated[int, Field(ge=0, le=4, description="From 0, the most urgent.")]
Limit = Annotated[int, Field(ge=1, le=10_000)]


class _Tool(BaseModel, extra="forbid"):
    reads: ClassVar[bool] = False

    @abstractmethod
    def run(self, tracker: Tracker) -> Json: ...


class _Ready(_Tool):
    """The open issues that nothing blocks, the most urgent first, and the project's counts."""

    reads = True

    def run(self, tracker: Tracker) -> Json:
        return {"ready": {"issues": tracker.ready_briefs()}, "status": items.tracker_status(tracker)}


class _ListSpecs(_Tool):
    """Lists or searches the specs."""

    reads = True
    limit: Limit = 50
    search: str | None = None

    def run(self, tracker: Tracker) -> Json:
        return items.listing(tracker, Query("spec", **self.model_dump()), whole=False)


class _ListIssues(_ListSpecs):
    """Lists or searches the issues."""

    status: IssueStatus | None = None
    priority: Priority | None = None
    archived: bool = False

    def run(self, tracker: Tracker) -> Json:
        return items.listing(tracker, Query("issue", **self.model_dump()), whole=False)


class _ShowIssue(_Tool):
    """An issue with its text, links and feedback."""

    reads = True
    issue_id: str

    def run(self, tracker: Tracker) -> Json:
        return items.show(tracker, self.issue_id, "issue")


class _ShowSpec(_Tool):
    """A spec with its text, links and feedback."""

    reads = True
    spec_id: str

    def run(self, tracker: Tracker) -> Json:
        return items.show(tracker, self.spec_id, "spec")


class _Upsert(_Tool):
    title: str | None = None
    description: str | None = Field(None, description="In Markdown. `[[id]]` makes a link.")
    priority: Priority | None = None
    parent: str | None = None
    tags: list[str] | None = None

    def upsert(self, tracker: Tracker, kind: Kind) -> Row:
        given, renamed = self.model_dump(exclude_none=True), {"description": "content", "parent": "parent_id"}
        name = given.pop(f"{kind}_id", None)
        fields = {renamed.get(key, key): value for key, value in given.items()}
        if name:
            return items.update(tracker, kind, [name], fields, actor=_ACTOR)[0]
        return items.create(tracker, kind, fields, _ACTOR)


class _UpsertIssue(_Upsert):
    """Changes an issue, or with no `issue_id` adds one, which needs a `title`."""

    issue_id: str | None = None
    status: IssueStatus | None = None
    archived: bool | None = None

    def run(self, tracker: Tracker) -> Json:
        return self.upsert(tracker, "issue")


class _UpsertSpec(_Upsert):
    """Changes a spec, or with no `spec_id` adds one, which needs a `title`."""

    spec_id: str | None = None

    def run(self, tracker: Tracker) -> Json:
        return self.upsert(tracker, "spec")


class _LinkArguments(_Tool):
    """Relates two specs or issues, as in: `from_id` blocks `to_id`."""

    from_id: str
    to_id: str
    type: Relation = "references"

    def run(self, tracker: Tracker) -> Json:
        return items.link(tracker, self.from_id, self.to_id, self.type, actor=_ACTOR)


class _AddReference(_Tool):
    """Writes `[[reference_id]]` into a text: after `text`, at `line`, or at the end."""

    entity_id: str
    reference_id: str
    display_text: str = ""
    relationship_type: Relation | None = None
    line: int | None = None
    text: str | None = None
    format: Literal["inline", "newline"] = "inline"

    def run(self, tracker: Tracker) -> Json:
        what, place = (self.entity_id, self.reference_id, self.display_text), (self.line, self.text)
        return items.add_reference(tracker, *what, self.relationship_type, place, self.format == "newline", _ACTOR)


class _AddFeedback(_Tool):
    """Says something of a spec or an issue, anchored by `line` or `text`. `issue_id` is the work that brought it up."""

    to_id: str
    issue_id: str | None = None
    content: str = ""
    type: FeedbackType = "comment"
    line: int | None = None
    text: str | None = None

    def run(self, tracker: Tracker) -> Json:
        place = (self.line, self.text)
        return items.give_feedback(tracker, self.to_id, self.issue_id, self.content, self.type, place, _ACTOR)


TRACKER_TOOLS: dict[str, type[_Tool]] = {
    "ready": _Ready,
    "list_issues": _ListIssues,
    "show_issue": _ShowIssue,
    "upsert_issue": _UpsertIssue,
    "list_specs": _ListSpecs,
    "show_spec": _ShowSpec,
    "upsert_spec": _UpsertSpec,
    "link": _LinkArguments,
    "add_reference": _AddReference,
    "add_feedback": _AddFeedback,
}


def tracker_tools() -> list[types.Tool]:
    """None where the server's folder has no tracker."""
    return [
        types.Tool(
            name=name,
            description=tool.__doc__,
            input_schema=tool.model_json_schema() | {"title": name, "additionalProperties": True},
            annotations=types.ToolAnnotations(read_only_hint=tool.reads, destructive_hint=False),
        )
        for name, tool in (TRACKER_TOOLS.items() if TrackerFolder.near(Path()) else ())
    ]


def call_tracker_tool(name: str, given: Json) -> Json:
    tool = parsed(TRACKER_TOOLS[name], given)
    with opened(Path()) as tracker:
        return tool.run(tracker)

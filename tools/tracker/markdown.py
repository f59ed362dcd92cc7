"""A spec or an issue as a Markdown file. Only what the file can say is compared."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast, get_args

from ...core.errors import UserError
from ...core.tracker.fields import checked
from ...core.tracker.rows import ID, USUAL_PRIORITY, Kind, Relation, Row, listed
from ..files.frontmatter import as_yaml, edited_front_matter, read_front_matter

_LARGEST = 8 * 2**20
_SAID: dict[Kind, tuple[str, ...]] = {
    "spec": ("title", "priority", "parent_id", "tags"),
    "issue": ("title", "priority", "parent_id", "tags", "status", "assignee"),
}
_DERIVED = ("id", "created_at", "closed_at", "relationships")


@dataclass(frozen=True)
class MarkdownFile:
    name: str
    """Empty for a file that is new."""
    values: Row
    created: str
    others: Row
    """Keys of other programs."""
    bare: bool
    """It has no front matter, as when an editor saves a buffer from before its first sync."""

    def over(self, known: Row) -> Row:
        return known | {"content": self.values["content"]} if self.bare else self.values


def markdown_fields(kind: Kind, row: Row) -> Row:
    usual: Row = {"priority": USUAL_PRIORITY, "status": "open", "tags": []}
    values: Row = {key: usual.get(key) if row.get(key) in (None, "") else row[key] for key in _SAID[kind]}
    edges = sorted({(each["to"], each["type"]) for each in listed(row, "relationships")})
    return values | {
        "title": " ".join(row["title"].split()),
        "tags": sorted(set(values["tags"])),
        "content": re.sub(r"\r\n?", "\n", row.get("content") or "").lstrip("\n").rstrip(),
        "relationships": [{"to": target, "type": relation} for target, relation in edges],
    }


def read_page(kind: Kind, file: Path) -> MarkdownFile:
    if file.stat().st_size > _LARGEST:
        raise UserError(f"{file} is over the limit of {_LARGEST >> 20} MB. Split it.")
    fields, body = read_front_matter(file)
    fields = {key.lower() if key.lower() in (*_SAID[kind], *_DERIVED) else key: each for key, each in fields.items()}
    if not (fields or body.strip()):
        raise UserError(f"{file} is empty. Write it, or delete it.")
    given = {key: value for key, value in fields.items() if value not in ("", "null", "~") or key == "title"}
    heading = re.search(r"^# +(.+)", body, re.MULTILINE)
    given["title"] = given.get("title") or (heading[1] if heading else file.stem)
    try:
        row = checked(kind, {key: given[key] for key in _SAID[kind] if key in given} | {"content": body})
        if not ID.fullmatch(name := str(given.get("id", "new"))):
            raise UserError("An `id` has only letters, digits, dots and dashes.")
        row["relationships"] = _edges(given.get("relationships", []), name)
    except UserError as error:
        raise UserError(f"In {file}: {error}") from None
    others = {key: value for key, value in fields.items() if key not in (*_SAID[kind], *_DERIVED)}
    return MarkdownFile(
        str(given.get("id", "")), markdown_fields(kind, row), str(given.get("created_at", "")), others, not fields
    )


def _edges(value: Any, name: str) -> list[Row]:
    items = cast(list[Any], value) if isinstance(value, list) else [value]
    edges = [cast(Row, each) if isinstance(each, dict) else {} for each in items]
    if not all(isinstance(e.get("to_id"), str) and e.get("relationship_type") in get_args(Relation) for e in edges):
        raise UserError(
            f"Each relationship has a `to_id`, and a `relationship_type` of {', '.join(get_args(Relation))}."
        )
    return [{"to": e["to_id"], "type": e["relationship_type"]} for e in edges if e.get("from_id", name) == name]


def page_text(kind: Kind, row: Row) -> str:
    fields = {key: value for key, value in _front_matter(kind, row).items() if value is not None}
    return f"---\n{as_yaml(fields)}---\n{markdown_fields(kind, row)['content']}\n"


def updated_text(kind: Kind, row: Row, file: Path, page: MarkdownFile) -> str:
    """Only what says something else than the row is written anew."""
    values, typed = (
        markdown_fields(kind, row),
        {key.lower(): value for key, value in read_front_matter(file)[0].items()},
    )

    def stands(key: str, value: object) -> bool:
        if key not in typed:
            return value is None
        return page.values[key] == values[key] if key in values else typed[key] == value

    changes = {key: value for key, value in _front_matter(kind, row).items() if not stands(key, value)}
    body = None if page.values["content"] == values["content"] else f"{values['content']}\n"
    return edited_front_matter(file, changes, body)


def _front_matter(kind: Kind, row: Row) -> Row:
    """The keys that the tracker owns. None is for those that are left out."""
    values = markdown_fields(kind, row)
    edges = [
        {
            "from_id": row["id"],
            "from_type": kind,
            "to_id": e["to"],
            "to_type": e.get("to_type"),
            "relationship_type": e["type"],
        }
        for e in listed(row, "relationships")
    ]
    head = {
        "id": row["id"],
        "title": values["title"],
        "priority": values["priority"],
        "created_at": row.get("created_at"),
    }
    rest = {key: values.get(key) for key in _SAID[kind] if key not in head}
    rest |= {"closed_at": row.get("closed_at"), "relationships": edges}
    return head | {key: value or None for key, value in rest.items()}

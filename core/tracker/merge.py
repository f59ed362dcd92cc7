"""The three-way merge of rows. What one side alone changed always stays, and so does text that both changed."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from .merge_text import MARKER, merge_text
from .references import REFERENCE
from .rows import Row, edge_order, instant, listed, order

CONFLICTS = "conflicts"
"""Titles that lost to a later one. The next change of the title removes the key."""
_TOGETHER = (("status", "closed_at"), ("archived", "archived_at"), ("parent_id", "parent_uuid"))
_LISTS: dict[str, tuple[Callable[[Any], Hashable], Callable[[Any], Any]]] = {
    "tags": (str, str),
    "relationships": (lambda edge: (edge["to"], edge["type"]), edge_order),
    "feedback": (lambda each: each["id"], lambda each: each["id"]),
    "external_links": (lambda link: repr((link.get("provider"), link.get("external_id"))), lambda _: 0),
    CONFLICTS: (repr, repr),
}
"""For each list, what identifies an item, and what it is sorted by."""
_ABSENT: Any = object()


def merge_rows(base: Sequence[Row], ours: Sequence[Row], theirs: Sequence[Row]) -> list[Row]:
    sides = [_by_identity(rows) for rows in (base, ours, theirs)]
    merged = _merge_items(sides[0], sides[1], sides[2])
    # Ours keep their ids. Each side's references follow the row that this side meant.
    names = _distinct_ids(
        merged, [key for key in sides[1] if key in merged and sides[1][key]["id"] == merged[key]["id"]]
    )
    renames = [
        {row["id"]: names[key] for key, row in side.items() if names.get(key, row["id"]) != row["id"]} for side in sides
    ]
    if any(renames) or any(names[key] != row["id"] for key, row in merged.items()):
        sides = [
            {key: _renamed(row, rename) | {"id": names.get(key, row["id"])} for key, row in side.items()}
            for side, rename in zip(sides, renames, strict=True)
        ]
        merged = _merge_items(sides[0], sides[1], sides[2])
    return sorted(merged.values(), key=order)


def _by_identity(rows: Iterable[Row]) -> dict[Hashable, Row]:
    found: dict[Hashable, Row] = {}
    for row in rows:
        key = row.get("uuid") or row["id"]
        found[key] = merge_row({}, found[key], row) if key in found else row
    return found


def _merge_items(
    base: Mapping[Hashable, Any],
    ours: Mapping[Hashable, Any],
    theirs: Mapping[Hashable, Any],
) -> dict[Hashable, Any]:
    """A deletion stays, unless the other side has edited the item."""
    merged: dict[Hashable, Any] = {}
    for key in {**ours, **theirs}:
        was, one, other = (side.get(key, _ABSENT) for side in (base, ours, theirs))
        if was in (one, other) or one == other:
            item = other if one == was else one
        elif _ABSENT in (one, other):
            item = other if one is _ABSENT else one
        else:
            item = merge_row({} if was is _ABSENT else was, one, other)
        if item is not _ABSENT:
            merged[key] = item
    return merged


def merge_row(base: Row, ours: Row, theirs: Row, ours_wins: bool | None = None) -> Row:
    """Where both changed a plain value, the later one wins, and in a tie ours."""
    if ours_wins is None:
        ours_wins = instant(ours.get("updated_at")) >= instant(theirs.get("updated_at"))
    winner, loser = (ours, theirs) if ours_wins else (theirs, ours)
    merged: Row = {}
    for key in {**winner, **loser}:
        group = next((group for group in _TOGETHER if key in group), (key,))
        was, won, lost = ([side.get(each, _ABSENT) for each in group] for side in (base, winner, loser))
        if was in (won, lost) or won == lost or key == "updated_at":
            value = (loser if won == was and key != "updated_at" else winner).get(key, _ABSENT)
        elif key == "content":
            value = merge_text(*(str(side.get(key) or "") for side in (base, ours, theirs)))
        elif key in _LISTS:
            value = _merge_list(key, base, ours, theirs) or ([] if key in ("tags", "relationships") else _ABSENT)
        else:
            value = winner.get(key, loser.get(key))
        if value is not _ABSENT:
            merged[key] = value
    if loser.get("title") not in (base.get("title"), merged.get("title")):
        merged[CONFLICTS] = [*listed(merged, CONFLICTS), {"field": "title", "other": loser["title"]}]
    return merged


def _merge_list(name: str, base: Row, ours: Row, theirs: Row) -> list[Any]:
    identity, rank = _LISTS[name]
    was, one, other = ({identity(item): item for item in listed(side, name)} for side in (base, ours, theirs))
    return sorted(_merge_items(was, one, other).values(), key=rank)


def _distinct_ids(rows: Mapping[Hashable, Row], first: Sequence[Hashable]) -> dict[Hashable, str]:
    names: dict[Hashable, str] = {}
    wanted, given = {row["id"] for row in rows.values()}, set[str]()
    for key in dict.fromkeys([*first, *rows]):
        name = rows[key]["id"]
        if name in given:
            name = next(
                free for n in count(1) if (free := f"{rows[key]['id']}.{n}") not in wanted and free not in given
            )
        given.add(name)
        names[key] = name
    return names


def _renamed(row: Row, names: Mapping[str, str]) -> Row:
    def renamed(item: Row, *keys: str) -> Row:
        return item | {key: names[item[key]] for key in keys if isinstance(item.get(key), str) and item[key] in names}

    def reference(found: re.Match[str]) -> str:
        return found[0].replace(found["id"], names.get(found["id"], found["id"]), 1)

    row = renamed(row, "parent_id")
    for name, keys in (("relationships", ("from", "to")), ("feedback", ("from_id", "to_id"))):
        row |= {name: [renamed(item, *keys) for item in row[name]]} if row.get(name) else {}
    return row | ({"content": REFERENCE.sub(reference, row["content"])} if row.get("content") else {})


def in_conflict(row: Row) -> bool:
    texts = (row.get("content"), *(each.get("content") for each in listed(row, "feedback")))
    return CONFLICTS in row or any(MARKER in str(text) for text in texts)

"""The tracker as people read it. It prints plainly, since loading Rich would double the time of `ready`."""

import json
from collections.abc import Callable, Sequence

from ...core.text.wording import count, one_line, printable
from ...core.tracker.rows import Row, listed, target_of

_EVENTS_SHOWN = 10


def emit_row(row: Row, show: Callable[[Row], None], as_json: bool) -> None:
    if as_json:
        print(json.dumps(row), flush=True)
    else:
        show(row)


def tell(text: str = "") -> None:
    print(printable(text), flush=True)


def show_briefs(rows: Sequence[Row], otherwise: str = "") -> None:
    width = max((len(row["id"]) for row in rows), default=0)
    lines = (
        f"{row['id']:<{width}}  P{row.get('priority')}  {_status(row)}{one_line(row['title'], 120)}"
        + f"  [{', '.join(listed(row, 'tags'))}]" * bool(row.get("tags"))
        for row in rows
    )
    tell("\n".join(lines) or otherwise)


def _status(row: Row) -> str:
    return f"{row['status']:<14}" if row.get("status") else ""


def _aside(row: Row) -> str:
    return f" ({row['status']})" if row.get("status") else ""


def show_item(item: Row) -> None:
    show_briefs([item])
    facts = [
        ("Assignee", item.get("assignee")),
        ("Parent", item.get("parent_id")),
        ("Archived", item.get("archived_at")),
    ]
    for link in item["links"]:
        ends = ("this", link["id"]) if link["direction"] == "out" else (link["id"], "this")
        facts.append(("Link", f"{ends[0]} {link['type']} {ends[1]}: {link['title'] or '(missing)'}{_aside(link)}"))
    facts += [("Child", f"{child['id']} {child['title']}{_aside(child)}") for child in item["children"]]
    facts += [("Conflict", f"the other side's title was: {each.get('other')}") for each in listed(item, "conflicts")]
    facts += [("Event", f"{e['at'][:16]} {e['type']} by {e['actor']}") for e in item["events"][-_EVENTS_SHOWN:]]
    for name, value in facts:
        if value:
            tell(f"{name:<10}{one_line(str(value), 200)}")
    if item.get("content"):
        tell(f"\n{item['content'].strip()}")
    for said in (each for each in item["feedback_received"] if not each.get("dismissed")):
        tell()
        show_feedback(said)


def show_feedback(said: Row) -> None:
    anchor: Row = said["anchor"] if isinstance(said.get("anchor"), dict) else {}
    place = f", line {anchor.get('line_number')} ({anchor.get('anchor_status')})" * bool(anchor)
    about = f"{said.get('feedback_type')} from {said.get('from_id')} on {target_of(said)}{place}"
    tell(f"{said['id']}  {about}{', dismissed' * bool(said.get('dismissed'))}")
    tell("\n".join(f"  {line}" for line in str(said.get("content")).splitlines()))


def show_all_feedback(found: Row) -> None:
    for said in found["feedback"]:
        show_feedback(said)
    if not found["feedback"]:
        tell("There is no feedback.")


def show_synced(synced: Row) -> None:
    done = [
        *[f"took in {', '.join(synced['imported'][:20])}"] * bool(synced["imported"]),
        *[f"wrote {count(len(synced['written']), 'Markdown file')}"] * bool(synced["written"]),
        *[f"deleted {', '.join(synced['deleted'][:20])}"] * bool(synced["deleted"]),
    ]
    if done or not synced["errors"]:
        tell(f"Synced: {'; '.join(done)}." if done else "Markdown and JSONL agree.")
    for name in synced["conflicts"]:
        tell(f"Both sides changed the same text in {name}. Both versions are kept in it, for you.")
    for text in (*synced["notes"], *(f"error: {each}" for each in synced["errors"])):
        tell(text)

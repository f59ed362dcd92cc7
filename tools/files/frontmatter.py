"""Reads and edits a Markdown file with front matter, however an editor saved it."""

import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from textwrap import indent
from typing import Any, cast

import yaml

from ...core.errors import UserError
from ...core.text.frontmatter import FRONT_MATTER
from ...core.text.wording import one_line
from .text_file import read_text

_PLAIN_TITLE = re.compile(r"^(title:[ \t]+)(?!#\s)([^\s\"'|>\[{&*!].*?)(?=[ \t]+#(?:\s|$)|[ \t]*$)", re.I | re.M)


def read_front_matter(file: Path) -> tuple[dict[str, Any], str]:
    """Its fields and its body. Every value is text, so that `no` and `1.10` stay as they were typed."""
    _, head, body = _parts(file, read_text(file))
    return _fields(file, head), body


def edited_front_matter(file: Path, changes: Mapping[str, object], body: str | None) -> str:
    """The file's text with these keys set, or removed for None, and with any new body. All else stays as typed.

    Loading and dumping, even with a round-trip library, would respell and indent anew what other programs own.
    """
    text = read_text(file)
    before, head, old_body = _parts(file, text)
    others = _others(_fields(file, head), changes)
    try:
        for key, value in changes.items():
            head = _with_entry(head, key, value)
        is_whole = _others(_fields(file, head), changes) == others
    except (yaml.YAMLError, UserError):
        is_whole = False
    if not is_whole:
        raise UserError(f"The front matter of {file} cannot be updated in place. Write it as plain `key: value` lines.")
    edited = f"{before}---\n{head}---\n{old_body if body is None else body}"
    return "\ufeff" * text.startswith("\ufeff") + (edited.replace("\n", "\r\n") if "\r\n" in text else edited)


def as_yaml(value: object, flow: bool = False, quotes: str | None = None) -> str:
    text = yaml.safe_dump(
        value, allow_unicode=True, sort_keys=False, width=2**30, default_flow_style=flow, default_style=quotes
    )
    return text.removesuffix("...\n") if text.endswith("\n...\n") else text


def _parts(file: Path, text: str) -> tuple[str, str, str]:
    """The blank lines before the front matter, its YAML, and the body."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if parts := FRONT_MATTER.match(text):
        return text[: text.index("---")], _PLAIN_TITLE.sub(_whole_title, parts[1]), parts[2].removeprefix("\n")
    if text.lstrip().startswith("---\n"):
        raise UserError(f"The front matter of {file} has no end. Close it with a line of ---.")
    return "", "", text


def _whole_title(line: re.Match[str]) -> str:
    """YAML would take `#42` for the start of a comment. One that a person means as such starts with `# `."""
    return line[1] + as_yaml(line[2], quotes='"').rstrip() if re.search(r"(?:^|\s)#", line[2]) else line[0]


def _fields(file: Path, head: str) -> dict[str, Any]:
    try:
        fields: object = yaml.load(f"\n{head}", yaml.BaseLoader) or dict[str, Any]()
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"The front matter of {file} is not YAML: {one_line(str(error), 200)}. Fix it.") from None
    if not isinstance(fields, dict):
        raise UserError(f"The front matter of {file} must be lines of `key: value`. Fix it.")
    return cast(dict[str, Any], fields)


def _others(fields: dict[str, Any], changes: Mapping[str, object]) -> list[str]:
    return [key for key in fields if key.lower() not in changes]


def _with_entry(head: str, key: str, value: object) -> str:
    root = cast(Any, yaml.compose(head, yaml.BaseLoader))  # pyright: ignore[reportUnknownMemberType]
    entries: list[Any] = root.value if root else []
    margin = " " * (entries[0][0].start_mark.column if entries else 0)
    own = [(name, old) for name, old in entries if name.value.lower() == key]
    if not own and value is not None:
        return head + indent(as_yaml({key: value}), margin)
    for name, old in reversed(own):
        start, end = name.start_mark.index, len(head[: _end_of(old)].rstrip())
        if end < start:
            raise yaml.YAMLError("an alias")
        comments = "".join(f"{comment}\n{margin}" for comment in _comments_in(head[start:end]))
        if value is None:
            rest = head[end:].lstrip(" \t")
            head = head[:start] + comments + (rest[1:].removeprefix(margin) if rest.startswith("\n") else rest)
        else:
            head = head[:start] + comments + _entry(name.value, value, old).replace("\n", f"\n{margin}") + head[end:]
    return head


def _entry(key: str, value: object, old: Any) -> str:
    """In the style of the old value."""
    if isinstance(value, list) and not (isinstance(old, yaml.SequenceNode) and old.flow_style):
        margin = " " * old.start_mark.column if isinstance(old, yaml.SequenceNode) else ""
        return f"{key}:\n{indent(as_yaml(cast(object, value)), margin)}".rstrip()
    style: str | None = getattr(cast(object, old), "style", None)
    quotes = style if isinstance(value, str) and style in ("'", '"') else None
    return f"{key}: {as_yaml(cast(object, value), flow=True, quotes=quotes)}".rstrip()


def _end_of(node: Any) -> int:
    """A block's own end lies past the comments and blank lines that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _end_of(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return cast(Any, node).end_mark.index


def _comments_in(entry: str) -> list[str]:
    tokens = cast(list[Any], list(yaml.scan(entry)))  # pyright: ignore[reportUnknownMemberType, reportUnknownArgumentType]
    gaps = (entry[one.end_mark.index : other.start_mark.index] for one, other in pairwise(tokens))
    return [comment for gap in gaps for comment in re.findall("#.*", gap)]

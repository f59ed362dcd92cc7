"""`[[id]]` in Markdown."""

import re
from typing import cast, get_args

from ..errors import UserError
from .anchors import line_meant
from .rows import Relation

REFERENCE = re.compile(
    r"\[\[@?(?P<id>[A-Za-z0-9][\w.-]{0,99})(?:\|(?P<text>[^\]\n]{0,500}))?\]\](?:\{ *(?:type: *)?(?P<type>[\w-]+) *\})?"
)
_CODE = re.compile(
    r"^ {0,3}(?:(`{3,})[^`\n]*\n.*?^ {0,3}\1`*|(~{3,}).*?^ {0,3}\2~*)[ \t\r]*$|(?<!`)(`++)[^\n]+?(?<!`)\3(?!`)",
    re.DOTALL | re.MULTILINE,
)


def references_in(content: str) -> set[tuple[str, Relation]]:
    """Those in code are only examples."""
    found = REFERENCE.finditer(_CODE.sub("\n", content)) if "[[" in content else ()
    return {(e["id"], cast(Relation, e["type"]) if e["type"] in get_args(Relation) else "references") for e in found}


def with_reference(
    content: str, target: str, shown: str, relation: str, line: int | None, text: str | None, own_line: bool
) -> str:
    """After the text, at the end of the line, or else at the end."""
    if re.search(r"[\]\n]", shown):
        raise UserError("A reference's text cannot hold `]` or a line break.")
    reference = f"[[{target}{f'|{shown}' * bool(shown)}]]" + f"{{ {relation} }}" * bool(relation)
    if line is None and not text:
        return f"{content.rstrip()}\n\n{reference}".lstrip()
    lines, index = content.split("\n"), line_meant(content, line, text) - 1
    if own_line:
        lines.insert(index + 1, reference)
    elif text and text in lines[index]:
        lines[index] = lines[index].replace(text, f"{text} {reference}", 1)
    else:
        lines[index] = f"{lines[index].rstrip()} {reference}"
    return "\n".join(lines)

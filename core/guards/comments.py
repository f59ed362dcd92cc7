"""Refuses a dropped comment that the findings are not about, and reports invented or moved ones."""

import re
from collections.abc import Iterator
from itertools import count, takewhile
from typing import NamedTuple

from ..languages.regions import function_at
from ..languages.source import WORD, outward
from ..languages.tokens import Token
from .case import Case
from .edit import Side, quote
from .placeholders import TODO

# A finding about a definition's documentation sits on the definition, a few lines away.
_NEAR = 3
_MARKS = re.compile(
    r"""^\s*(?:#+|/[/*]+|\*+(?!/)|[rRuU]{0,2}(?:"{3}|'{3}|["']))|(?:\*+/|"{3}|'{3}|["'])\s*$""", re.ASCII
)
_PARAMETER_NOTE = re.compile(r"[@:<](?:param|throws|raises|type)\b")
_ENTRY = re.compile(r"[@:<]\w|\w+(?: \(.*\))? ?: ")
"""How an entry of a doc comment starts."""


class _Line(NamedTuple):
    """One changed line of a comment or docstring."""

    text: str
    number: int
    block: int
    token: Token


def dropped_comment(case: Case) -> str | None:
    # The functions that hold the copies often differ in a comment, and a person chooses which wording stays.
    copies = case.spans if case.change.job_kind == "duplication" else ()
    functions = (function_at(case.change.path, case.old.body, span) for span in copies)
    in_a_copy = case.flagged_lines.union(*functions) if copies else ()
    line = next((line for line in _dropped(case) if line.number not in in_a_copy and not _is_related(case, line)), None)
    return line and f"The edit drops or rewords the comment {quote(line.text)}. Keep each character, in its place."


def changed_comments(case: Case) -> Iterator[str]:
    old, new = _lines(case.old), _lines(case.new)
    dropped = _dropped(case)
    if sum(bool(TODO.search(line.text)) for line in old) > sum(bool(TODO.search(line.text)) for line in new):
        yield "removes a TODO tag"
    yield from (f"drops the comment {quote(line.text)}" for line in dropped[:1] if not _is_related(case, line))
    if case.explains("comments", "layout") or case.change.job_kind == "bugfix":
        return
    had = _wording(*(line.text for line in old))
    invented = [line for line in new if _wording(case.unrenamed(line.text)) not in had]
    has_new_helper = len(case.new.functions) > len(case.old.functions)
    if (
        invented
        and not (case.explains("structure") or has_new_helper)
        and not any(_is_flagged(case, line) for line in dropped)
    ):
        yield f"adds the comment {quote(invented[0].text)}"
    moved = (was for was in old for now in new if was.text == now.text and _has_moved(case, was, now))
    if not case.explains("structure") and (line := next(moved, None)):
        yield f"moves the comment {quote(line.text)}"


def _lines(side: Side) -> list[_Line]:
    return [
        _Line(text.strip(" \t"), number, block, token)
        for block, tokens in enumerate(side.blocks)
        for token in tokens
        if token.role == "comment"
        for number, text in enumerate(re.split(r"\r\n?|\n", token.text), side.line_at(token.start))
        if number in side.changed and _wording(text).strip(" ")
    ]


def _wording(*lines: str) -> str:
    """What is left of a comment when it is wrapped anew, or given other marks: every other character counts."""
    return " " + " ".join(word for line in lines for word in re.findall(r"\S+", _MARKS.sub("", line), re.ASCII)) + " "


def _dropped(case: Case) -> list[_Line]:
    kept = _wording(*(line.text for line in _lines(case.new)))
    kept += case.unrenamed(kept)
    if case.explains("structure"):
        # One copy of a duplicated comment is enough.
        kept += _wording(*(case.new.body + case.change.siblings).decode(errors="replace").splitlines())
    return [line for line in _lines(case.old) if _wording(line.text) not in kept]


def _is_flattened(case: Case, line: _Line) -> bool:
    """Its words stay, and a character outside ASCII that the finding does not name is gone."""
    after = " ".join(each.text for each in _lines(case.new))
    lost = any(not each.isascii() and each not in after + case.message for each in line.text)
    words = [word for word in WORD.findall(line.text) if word.isascii()]
    return lost and bool(words) and set(words) <= set(WORD.findall(after))


def _is_related(case: Case, line: _Line) -> bool:
    lines = case.old.ranges[line.block]
    near = not case.spans or not case.flagged_lines.isdisjoint(range(lines.start - _NEAR, lines.stop + _NEAR))
    only_comments = _code(case.old.blocks[line.block]) == _code(case.new.blocks[line.block])
    return not _is_flattened(case, line) and (
        _is_flagged(case, line)
        or (near and case.explains("comments") and only_comments)
        or (case.explains("comments") and not case.flagged_lines.isdisjoint(_paragraph(case.old, line.number)))
        or (only_comments and line.number in case.flagged_lines)
        or _went_with_its_code(case, line)
        or _went_with_its_clause(case, line)
        or _labels_a_removed_bracket(case, line)
        or case.outlives_its_code(line.token)
        or _notes_a_flagged_name(case, line)
    )


def _notes_a_flagged_name(case: Case, line: _Line) -> bool:
    """It is part of a doc comment's entry for a parameter or an exception, or describes a member that is gone."""
    old, names = case.old, case.flagged_names
    above = (_wording(old.line(n)).strip() for n in range(line.number, old.line_at(line.token.start) - 1, -1))
    entry = next((text for text in above if not text or _ENTRY.match(text)), line.text)
    if _PARAMETER_NOTE.search(entry) and names.intersection(WORD.findall(entry)):
        return True
    subject = next(iter(WORD.findall(entry)), "")
    still_there = subject in {token.text for token in case.new.code}
    describes = _ENTRY.match(entry) or line.number + 1 in case.flagged_lines & old.changed
    return subject in names and bool(describes) and not still_there


def _is_flagged(case: Case, line: _Line) -> bool:
    """A span that starts in code is about the code, even when a comment lies inside it."""
    comments = [token for token in case.old.blocks[line.block] if token.role == "comment"]
    return any(
        start < line.token.end and line.token.start < end and any(c.start <= start < c.end for c in comments)
        for start, end in map(case.stretch, case.spans)
    )


def _went_with_its_code(case: Case, line: _Line) -> bool:
    """The comment trails, lies inside or documents flagged code that was removed whole."""
    old = case.old
    any_comment_documents = old.source and old.source.grammar.any_comment_documents
    for start, end in case.statements:
        first, last = old.line_at(start), old.line_at(end - 1)
        documents = line.token.text.startswith(("/**", "///")) or (any_comment_documents and first < last)
        above = documents and not old.code_between(line.token.end, start) and first in old.ranges[line.block]
        if (first <= line.number <= last or (above and line.number < first)) and _is_gone(case, line, start, end):
            return True
    return False


def _paragraph(side: Side, number: int) -> list[int]:
    """The changed lines next to it that hold nothing but comments, if it is one."""
    alone = {each.number for each in _lines(side) if not _beside(side, each.number)}
    ways = (takewhile(alone.__contains__, count(number, step)) for step in (1, -1))
    return [number, *(each for way in ways for each in way)]


def _went_with_its_clause(case: Case, line: _Line) -> bool:
    """It lies in something that was removed whole, such as a `catch`, or trails such a thing around flagged code."""
    source = case.old.source
    starts = [line.token.node, *map(source.node_at, case.spans)] if source else ()
    holders = (node for start in starts if start for node in outward(start))
    around = (node for node in holders if source and line.number in source.lines_of(node))
    return any(_is_deleted(case, node.start_byte, node.end_byte) for node in around)


def _labels_a_removed_bracket(case: Case, line: _Line) -> bool:
    """As in `} // end try`."""
    before, after = (_code(side.code).count("}") for side in (case.old, case.new))
    is_label = _beside(case.old, line.number) in ([], ["}"]) and re.match(r"(?i) end", _wording(line.text))
    return bool(is_label) and (after < before or case.explains("structure"))


def _is_gone(case: Case, line: _Line, start: int, end: int) -> bool:
    """Either the whole statement, or the flagged line of it that the comment trails."""
    old = case.old
    if line.number in case.flagged_lines and old.line_at(start) < line.number < old.line_at(end - 1):
        start, end = old.starts[line.number - 1], old.starts[line.number]
    return _is_deleted(case, start, end)


def _is_deleted(case: Case, start: int, end: int) -> bool:
    old = case.old
    deleted = {token for run in case.edit.runs if _code(run.new) in ([], ["pass"]) for token in run.old}
    code = [token for token in old.code_between(start, end) if token.role != "mark"]
    return old.line_at(start) in old.changed and bool(code) and deleted.issuperset(code)


def _has_moved(case: Case, was: _Line, now: _Line) -> bool:
    """It left its line of code, which is still there."""
    before, after = _beside(case.old, was.number), _beside(case.new, now.number)
    if before == after or any(_beside(case.new, n.number) == before for n in _lines(case.new) if n.text == was.text):
        return False
    return not before or any(_beside(case.new, number) == before for number in case.new.changed)


def _beside(side: Side, number: int) -> list[str]:
    return _code(side.code_between(side.starts[number - 1], side.starts[number]))


def _code(tokens: list[Token]) -> list[str]:
    return [token.text for token in tokens if token.role != "comment"]

"""Refuses an answer that leaves code out."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from ..languages import language_of
from ..languages.grammar import words
from .case import Case
from .edit import Side, quote

TODO = re.compile(r"\b(?:TODO|FIXME|XXX)\b", re.IGNORECASE)
_ELISION = re.compile(
    r"^\W*(?:\.\.\.|…)|\b(?:rest|remainder) of (?:the |your )?(?:\w+ )?(?:code|file|function|method|class|body|logic"
    r"|implementation)|\b(?:existing|remaining|previous|original|unchanged|other) (?:code|logic|methods|lines|imports"
    r"|implementation)\W*(?:here|unchanged|omitted|remains?|$)|\b(?:code|logic|implementation) (?:goes )?here\b"
    r"|\b(?:remains?|stays?) (?:unchanged|the same)\W*$|same as (?:before|above)\W*$|omitted for brevity",
    re.IGNORECASE,
)
_STUBS = words("NotImplementedError NotImplementedException")
_STUB_MESSAGE = re.compile(r"(?:todo|unimplemented|not (?:yet )?implemented(?: yet)?)\W*", re.IGNORECASE)
_STUB_CALL = re.compile(r"^[^\"']*\b(?:todo!|unimplemented!|TODO)\(")
_MARKUP = re.compile(rb"\s*(?:(?:```|~~~)[\w#+]*\s*$|<{7}|>{7})|={7}\s*$|@@ -\d|--- a/|\+\+\+ b/")
_DIFF_LINE = re.compile(rb"[-+](?![-+])")
_BODIES = words("block statement_block constructor_body module program compilation_unit source_file")
_FILLERS = words("pass_statement empty_statement")


def placeholder(case: Case) -> str | None:
    finders: list[Callable[[Side], Iterator[int]]] = [_elisions, _todos, _markup]
    if case.mentioned.isdisjoint(_STUBS):
        finders.append(_stubs)
    for find in finders:
        before = [case.old.line(line) for line in find(case.old)]
        after = [case.new.line(line) for line in find(case.new)]
        if len(after) > len(before):
            text = next((text for text in after if text not in before), after[0])
            return f"The answer holds the placeholder or marker {quote(text)}. Write out all the code, and only code."
    return None


def _comment_lines(side: Side, pattern: re.Pattern[str]) -> Iterator[int]:
    for token in side.tokens:
        if token.role == "comment":
            lines = enumerate(token.text.splitlines(), side.line_at(token.start))
            # In a docstring, three dots continue an example.
            prose = ((n, text) for n, text in lines if n in side.changed and not text.lstrip().startswith("... "))
            yield from (n for n, text in prose if pattern.search(text) and text.strip() != "...")


def _elisions(side: Side) -> Iterator[int]:
    yield from _comment_lines(side, _ELISION)
    if not ((language := language_of(side.path)) and re.search(language.declaration_files, side.path)):
        yield from (n for n in sorted(side.changed) if side.line(n) in ("...", "…") and not _is_quoted(side, n))
        yield from (side.line_at(node.start_byte) for node in side.nodes if _is_inline_ellipsis(side, node))


def _is_inline_ellipsis(side: Side, node: Node) -> bool:
    return node.type == "block" and side.text(node) == "..." and side.line(side.line_at(node.start_byte)) != "..."


def _todos(side: Side) -> Iterator[int]:
    return _comment_lines(side, TODO)


def _stubs(side: Side) -> Iterator[int]:
    yield from (n for n in sorted(side.changed) if _STUB_CALL.search(side.line(n)) and not _is_quoted(side, n))
    for token in side.code:
        if _STUB_MESSAGE.fullmatch(token.text) if token.role == "string" else token.text in _STUBS:
            line = side.line_at(token.start)
            if re.search(r"\b(?:raise|throw|panic)\b", side.line(line)):
                yield line


def _markup(side: Side) -> Iterator[int]:
    if side.path.lower().endswith((".md", ".mdx", ".rst", ".txt", ".diff", ".patch")):
        return
    for number in sorted(side.changed):
        line = side.lines[number - 1]
        if (_MARKUP.match(line) or (side.source and _DIFF_LINE.match(line))) and not _is_quoted(side, number):
            yield number


def _is_quoted(side: Side, line: int) -> bool:
    """Whether a line starts inside a string or a comment."""
    return any(token.start < side.starts[line - 1] < token.end for token in side.tokens)


def emptied_block(case: Case) -> str | None:
    if not case.old.code or case.explains("empty"):
        return None
    before, after = ([node for node in side.nodes if _is_empty(side, node)] for side in (case.old, case.new))
    if len(after) <= len(before):
        return None
    holder = after[-1].parent
    where = f"the block of {case.new.quote(holder.start_byte)}" if holder else "the file"
    return f"The edit leaves {where} empty. Keep the statements that belong in it."


def _is_empty(side: Side, node: Node) -> bool:
    comments = side.source.grammar.comments if side.source else frozenset[str]()
    return node.type in _BODIES and all(child.type in comments | _FILLERS for child in node.named_children)

"""Parses an edited file from the tree of the version before it, which is many times faster on a long file."""

from functools import lru_cache

from tree_sitter import Tree

from ..languages.grammar import Grammar
from ..languages.source import Source
from ..text.line_diff import Block


def parse_both(
    grammar: Grammar | None, before: bytes, after: bytes, blocks: list[Block]
) -> tuple[Source | None, Source | None]:
    """None for a language without a grammar. One edit's result is usually the next one's start, so both are kept."""
    if grammar is None:
        return None, None
    old_slot, new_slot = _slot(grammar, before), _slot(grammar, after)
    if not old_slot:
        old_slot.append(Source(grammar, before))
    if not new_slot:
        new_slot.append(Source(grammar, after, _reparse(old_slot[0], after, blocks)))
    return old_slot[0], new_slot[0]


@lru_cache(maxsize=32)
def _slot(grammar: Grammar, body: bytes) -> list[Source]:
    return []


def _reparse(old: Source, body: bytes, blocks: list[Block]) -> Tree:
    start, old_end = old.starts[blocks[0].old_start], old.starts[blocks[-1].old_end]
    new_end = old_end + len(body) - len(old.body)
    edited = old.tree.copy()
    edited.edit(start, old_end, new_end, _point(body, start), _point(old.body, old_end), _point(body, new_end))
    parser = old.grammar.parser
    tree = parser.parse(body, edited)
    # Recovery from an error depends on the earlier tree, and a verdict must not.
    return parser.parse(body) if tree.root_node.has_error or old.root.has_error else tree


def _point(body: bytes, offset: int) -> tuple[int, int]:
    return body.count(b"\n", 0, offset), offset - body.rfind(b"\n", 0, offset) - 1

"""Reports code that kept its tokens and changed its meaning: it moved, or its parts changed places."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from ..languages.grammar import words
from ..languages.source import WORD, outward
from .case import Case
from .edit import Side, quote
from .facts import is_jump, open_branches

_RESOURCES = words("try_statement try_with_resources_statement using_statement with_statement")
_GUARDED = _RESOURCES | words(
    "for_statement for_in_statement enhanced_for_statement foreach_statement do_statement lock_statement"
    " synchronized_statement"
)
_ORDERED = words("- / // % ** < <= > >= << >> in instanceof")
_REACHABLE_ANYWAY = words("function_declaration local_function_statement labeled_statement")


def changed_flow(case: Case) -> Iterator[str]:
    old, new = case.old, case.new
    if len(dead := _unreachable(new)) > len(_unreachable(old)):
        yield f"makes {new.quote(dead[0].start_byte)} unreachable"
    before, after = _orders(old), _orders(new)
    for parts in sorted(before.keys() & after.keys()):
        if before[parts] != after[parts] and not case.explains("names"):
            is_comparison = parts[0] == "<"
            yield (
                f"changes how {quote(parts[1])} is compared with {quote(parts[2])}"
                if is_comparison
                else f"swaps the arguments or operands of {quote(parts[0])}"
            )
    if not case.explains("nesting"):
        ignored = _RESOURCES if case.explains("resources") else frozenset[str]()
        was, now = _depths(old, ignored), _depths(new, ignored)
        moved = (text for text in was if len(was[text]) == len(now.get(text, ())) and was[text] != now[text])
        if text := next(moved, None):
            yield f"changes the conditions under which {quote(text)} runs"
    if not case.explains("structure", "negation", "imports") and (line := _reordered(old, new)):
        yield f"moves {quote(line)}"


def loose_ends(case: Case) -> Iterator[str]:
    """A refactoring that was left half done."""
    old, new = case.old, case.new
    if case.explains("structure"):
        for name in sorted(set(map(new.name_of, new.functions)) - set(map(old.name_of, old.functions)) - {""}):
            if len(re.findall(rb"(?<![\w$])%b(?![\w$])" % re.escape(name.encode()), new.body)) == 1:
                yield f"adds {quote(name)}, which nothing calls"
    closed = case.language.semantics.used_after_close
    before, after = (set(closed(s.source, s.nodes) if s.source else ()) for s in (old, new))
    for name in sorted(after - before):
        yield f"uses {quote(name)} after its `with` block has closed it"


def changed_format(case: Case) -> Iterator[str]:
    old, new, differ = case.old, case.new, case.language.semantics.changes_format
    if old.source and new.source and case.explains("strings") and differ(old.source, new.source, old.nodes, new.nodes):
        yield f"changes how {quote(old.line(min(old.changed, default=0)))} shows its values"


def _statements(side: Side) -> Iterator[Node]:
    blocks = side.source.grammar.blocks if side.source else frozenset[str]()
    return (node for node in side.short_nodes if node.is_named and node.parent and node.parent.type in blocks)


def _unreachable(side: Side) -> list[Node]:
    found: list[Node] = []
    for block in side.nodes:
        if block.type in ("block", "statement_block", "statement_list"):
            statements = [child for child in block.named_children if not child.is_extra]
            found += (b for a, b in pairwise(statements) if is_jump(a) and b.type not in _REACHABLE_ANYWAY)
    return found


def _orders(side: Side) -> dict[tuple[str, ...], set[tuple[str, ...]]]:
    """For each call or uncommutative operation, with its parts sorted, the orders that they are in."""
    orders: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
    grammar = side.source and side.source.grammar
    for node in side.short_nodes:
        if grammar and node.type in grammar.calls and (name := grammar.callee(node)):
            parts = grammar.arguments(node)
        elif node.child_count == 3 and (name := node.children[1]).type in _ORDERED:
            parts = node.children[::2]
        else:
            continue
        # `a < b`, `b > a` and their opposites `a >= b` and `b <= a` all draw the same line.
        texts = tuple(map(side.text, parts[::-1] if name.type in (">", "<=") else parts))
        orders["<" if name.type in ("<", "<=", ">", ">=") else side.text(name), *sorted(texts)].add(texts)
    return orders


def _depths(side: Side, ignored: frozenset[str]) -> dict[str, Counter[int]]:
    """For each statement without a body, how many conditions, loops and handlers it is under."""
    depths: dict[str, Counter[int]] = defaultdict(Counter)
    for node in _statements(side):
        if not node.is_extra and not any(map(node.child_by_field_name, ("body", "consequence"))):
            steps = pairwise(outward(node))
            depths[side.text(node)][
                sum(_depth(holder, child) for child, holder in steps if holder.type not in ignored)
            ] += 1
    return dict(depths)


def _depth(holder: Node, child: Node) -> int:
    """Merging two `if`s or two `with`s, or dropping an `else` after a jump, leaves the sum the same."""
    if holder.type == "with_statement":
        return sum(clause.named_child_count for clause in holder.named_children if clause.type == "with_clause")
    if holder.type in _GUARDED or holder.type.startswith(("function_", "class_def")):
        return 1
    condition = holder.child_by_field_name("condition")
    if condition is None:
        return 0
    if holder.type == "if_statement" and child != holder.child_by_field_name("consequence"):
        return open_branches(holder, child)
    return _conjuncts(condition)


def _conjuncts(condition: Node) -> int:
    count, pending = 0, [condition]
    while pending:
        node = pending.pop()
        operator = node.child_by_field_name("operator")
        if node.type == "parenthesized_expression" or (operator and operator.type in ("and", "&&")):
            pending += (child for child in node.named_children if not child.is_extra)
        else:
            count += 1
    return count


def _reordered(old: Side, new: Side) -> str | None:
    """Compares the order of the lines that occur once, from the first change to the last."""
    before, after = (Counter(map(s.line, range(s.ranges[0].start, s.ranges[-1].stop))) for s in (old, new))
    common = {line for line in before if before[line] == after[line] == 1 and len(WORD.findall(line)) > 1}
    pairs = zip(*([line for line in side if line in common] for side in (before, after)), strict=True)
    return next((was for was, now in pairs if was != now), None)

"""Reports a function that now calls itself, which tests miss when they do not run it."""

from collections.abc import Iterator

from .case import Case
from .edit import Side, quote


def new_recursion(case: Case) -> Iterator[str]:
    before = list(_recursions(case, case.old))
    after = list(_recursions(case, case.new))
    for name in dict.fromkeys(after):
        if after.count(name) > before.count(case.unrenamed(name)):
            yield f"makes {quote(name)} call itself"


def _recursions(case: Case, side: Side) -> Iterator[str]:
    if source := side.source:
        semantics = case.language.semantics
        calling = source.grammar.calls | semantics.implicit_calls
        yield from filter(None, (semantics.recursion(source, node) for node in side.nodes if node.type in calling))

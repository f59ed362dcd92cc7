"""Reports a changed name or signature that code in other files can use."""

import re
from collections.abc import Iterator, Sequence

from ..languages.parts import Surface
from ..languages.source import Source
from ..languages.tokens import Stretch, touches
from .case import Case
from .edit import quote

_OWN_FIELD = re.compile(rb"\b(?:self|this)\.([A-Za-z]\w*) *(?::[^=\n]+)?=(?!=)")


def changed_surface(case: Case) -> Iterator[str]:
    old, new, surface = case.old.source, case.new.source, case.language.surface
    if old is None or new is None:
        return
    # One byte wider, so that a declaration counts when a line next to it is added or removed.
    before, after = (
        set(_surface(surface, source, [(start - 1, end + 1) for start, end in side.stretches]))
        for source, side in ((old, case.old), (new, case.new))
    )
    if before - after:
        after = set(_surface(surface, new, [(0, len(new.body))]))
    for name, _ in sorted(before - after):
        verb = "changes the signature of" if any(name == other for other, _ in after) else "removes or renames"
        yield f"{verb} {quote(name)}, which other code can use"
    if surface.assigning_declares_fields:
        for name in dict.fromkeys(_OWN_FIELD.findall(b"".join(old.lines[n - 1] for n in sorted(case.old.changed)))):
            if not re.search(rb"\.%b\b" % name, new.body):
                yield f"removes or renames {quote(name.decode())}, which other code can use"


def _surface(surface: Surface, source: Source, stretches: Sequence[Stretch]) -> Iterator[tuple[str, str]]:
    """The name and signature of each declaration outside functions that is not private."""
    grammar = source.grammar
    pending = [(source.root, "")]
    while pending:
        node, prefix = pending.pop()
        is_function, is_class = node.type in grammar.functions, node.type in grammar.classes
        if is_function or is_class or surface.declares(source, node):
            name = surface.name(source, node)
            if name and not surface.is_private(source, node, name, prefix):
                yield prefix + name, surface.signature(source, node)
            elif is_class or node.type == "variable_declarator":
                continue
            prefix += name + "." if is_class else ""
        if not is_function and node.type not in surface.opaque:
            pending += ((c, prefix) for c in node.named_children if touches(stretches, c.start_byte, c.end_byte))

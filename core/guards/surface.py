"""Reports a changed name or signature that other code can use."""

import re
from collections.abc import Iterator, Sequence

from ..languages.parts import Member, Surface
from ..languages.source import Source
from ..languages.tokens import Stretch, touches
from .case import Case
from .edit import quote
from .testing import is_test_file

_OWN_FIELD = re.compile(rb"\b(?:self|this)\.([A-Za-z_]\w*) *(?::[^=\n]+)?=(?!=)")


def changed_surface(case: Case) -> Iterator[str]:
    old, new, surface = case.old.source, case.new.source, case.language.surface
    if old is None or new is None:
        return
    in_test = is_test_file(case.change.path)
    # One byte wider, so that a declaration counts when a line next to it is added or removed.
    before, after = (
        set(_members(surface, source, [(start - 1, end + 1) for start, end in side.stretches], in_test))
        for source, side in ((old, case.old), (new, case.new))
    )
    if before - after:
        after = set(_members(surface, new, [(0, len(new.body))], in_test))
    gone = {member: next((each for each in after if each[:2] == member[:2]), None) for member in before - after}
    if surface.assigning_declares_fields:
        fields = _OWN_FIELD.findall(b"".join(old.lines[n - 1] for n in sorted(case.old.changed)))
        lost = (name.decode() for name in fields if not re.search(rb"\.%b *(?::[^=\n]+)?(?:=(?!=)|,)" % name, new.body))
        gone |= {Member(".", name, "", name.startswith("_")): None for name in lost}
    classes = tuple(f"{member.prefix}{member.name}." for member, now in gone.items() if not now)
    for member in sorted(each for each in gone if not each.prefix.startswith(classes)):
        if user := _user(case, member, gone[member]) if member.is_private else "other code can use":
            verb = "changes the signature of" if gone[member] else "removes or renames"
            yield f"{verb} {quote(member.prefix.lstrip('.') + member.name)}, which {user}"


def _user(case: Case, was: Member, now: Member | None) -> str:
    """What still depends on a private member as it was."""
    change, surface = case.change, case.language.surface
    if now and now.signature == was.signature:
        return ""
    if other := surface.user(change.project, change.path, was, case.language.suffixes):
        return f"{other} uses"
    if surface.has_compiler:
        return ""
    use = surface.use(was, now).encode()
    lines = (case.new.line_at(found.start()) for found in re.finditer(use, change.after))
    left = next((n for n in lines if n not in case.new.changed or (not now and was.prefix)), None)
    return f"line {left} still uses" if left else ""


def _members(surface: Surface, source: Source, stretches: Sequence[Stretch], in_test: bool) -> Iterator[Member]:
    """Each declaration outside functions."""
    grammar = source.grammar
    pending = [(source.root, "", False)]
    while pending:
        node, prefix, hidden = pending.pop()
        is_function, is_class = node.type in grammar.functions, node.type in grammar.classes
        if is_function or is_class or surface.declares(source, node):
            if name := surface.name(source, node):
                is_private = hidden or surface.is_private(source, node, name, prefix)
                is_test = in_test and surface.is_for_tests(source, node, name)
                yield Member(prefix, name, surface.signature(source, node), is_private or is_test)
                hidden = is_private and surface.hides_members
            if node.type == "variable_declarator" and (hidden or not name):
                continue
            prefix += name + "." if is_class else ""
        if not is_function and node.type not in surface.opaque:
            inside = (child for child in node.named_children if touches(stretches, child.start_byte, child.end_byte))
            pending += ((child, prefix, hidden) for child in inside)

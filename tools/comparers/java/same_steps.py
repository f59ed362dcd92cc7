"""Whether an edit only rearranges methods, each of which then takes the same steps as before."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from ....core.proof.flow import Unsupported
from ....core.proof.lockstep import run_alike
from .canonical import is_internal
from .class_file import FINAL, PRIVATE, STATIC, ClassFile, Member, Reference, Value, references_in
from .lowering import flow_of

_SYNCHRONIZED, _VARARGS = 0x20, 0x80
_PLAIN = {"Code", "Exceptions", "Signature"}
_SEES_FRAMES = re.compile(r"getStackTrace|StackWalker|getCallerClass|reachabilityFence|java/lang/ref/")

_Members = dict[Reference, Member]


def rearranged_names(old: Sequence[ClassFile], new: Sequence[ClassFile]) -> set[str] | None:
    """The names of the helpers and constants that only one version has, if all else does what it did."""
    before, after = _members(old), _members(new)
    if _headers(old) != _headers(new):
        return None
    own = [
        {key: each for key, each in ours.items() if key not in theirs}
        for ours, theirs in ((before, after), (after, before))
    ]
    owners = [{each.name: each for each in classes} for classes in (old, new)]
    if not all(_can_be_inlined(owners[side][key.owner], each) for side in (0, 1) for key, each in own[side].items()):
        return None
    helpers = [{key: each for key, each in side.items() if each.is_method} for side in own]
    changed = [(each, after[key]) for key, each in before.items() if key in after and each != after[key]]
    if _SEES_FRAMES.search(repr([changed, helpers])):
        return None
    inlined = set[Reference]()
    try:
        if not all(_are_alike(pair, helpers, (before, after), inlined) for pair in changed):
            return None
    except Unsupported:
        return None
    return {key.name for side in own for key in side} if inlined >= {*helpers[0], *helpers[1]} else None


def _are_alike(
    pair: Sequence[Member], helpers: Sequence[_Members], every: Sequence[_Members], inlined: set[Reference]
) -> bool:
    """A method that only one of them calls is inlined too, as when a deprecated one gives way to what it calls."""
    if _declaration(pair[0]) != _declaration(pair[1]):
        return False
    calls = [set(references_in(each.attributes.get("Code"))) for each in pair]
    swapped = [
        {key: side[key] for key in calls[0] ^ calls[1] if key in side and _is_fixed(side[key])} for side in every
    ]
    if _SEES_FRAMES.search(repr(swapped)):
        return False
    choices = (helpers, [{**helpers[side], **swapped[side]} for side in (0, 1)])
    return any(run_alike(*(flow_of(pair[side], each[side], inlined) for side in (0, 1))) for each in choices)


def _is_fixed(method: Member) -> bool:
    """A call of it runs its code and nothing else, since no subclass or framework can step in."""
    is_bound = method.flags & (PRIVATE | STATIC) and method.reference.name != "<init>"
    return (
        bool(is_bound)
        and not method.flags & _SYNCHRONIZED
        and method.attributes.keys() <= _PLAIN
        and "Code" in method.attributes
    )


def _headers(classes: Sequence[ClassFile]) -> dict[str, object]:
    return {each.name: (each.flags, each.parent, each.interfaces, each.attributes) for each in classes}


def _members(classes: Sequence[ClassFile]) -> _Members:
    """With each lambda's code in place of its name, which changes when it moves to another method."""
    members = {member.reference: member for owner in classes for member in owner.members}
    lambdas = {key: each for key, each in members.items() if key.name.startswith("lambda$") and each.flags & PRIVATE}

    def spelled_out(value: object) -> object:
        if isinstance(value, Reference):
            found = lambdas.get(value)
            return (
                (value.owner, value.descriptor, found.flags, spelled_out(found.attributes["Code"])) if found else value
            )
        return tuple(map(spelled_out, cast(Value, value))) if isinstance(value, tuple) else value

    return {
        key: replace(each, attributes={name: cast(Value, spelled_out(v)) for name, v in each.attributes.items()})
        for key, each in members.items()
        if key not in lambdas
    }


def _can_be_inlined(owner: ClassFile, member: Member) -> bool:
    is_constant = "ConstantValue" in member.attributes and not ~member.flags & (STATIC | FINAL)
    is_plain = not member.flags & ~(PRIVATE | STATIC | FINAL | _VARARGS)
    return is_internal(owner, member, True) and is_plain and (member.is_method or is_constant)


def _declaration(member: Member) -> tuple[object, ...]:
    return member.flags, "Code" in member.attributes, {k: v for k, v in member.attributes.items() if k != "Code"}

"""Which methods an edit changes, as the class files tell, and how they can be called."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from .canonical import is_internal
from .class_file import FINAL, PRIVATE, STATIC, ClassFile, Member, Reference, Value, references_in

_VARARGS, _SYNTHETIC, _MONITOR_ENTER = 0x80, 0x1000, 194
_PUSH_NUMBER = (16, 17)
_NUMBERED = re.compile(r"(?<=\$)\d+")
_NOT_TO_BE_SHARED = re.compile(r"Format|Builder|Buffer|Matcher|Calendar|Digest|Cipher|Map;|List;|Set;")
_TAKE_PATTERNS = ("matches", "replaceAll", "replaceFirst", "split", "compile")
_MOST_CALLERS = 12
_STARTS_CLASS = "<clinit>"


class Incomparable(Exception):
    """With a sentence for a person."""


class Entry(NamedTuple):
    method: Reference
    changed: bool
    private: bool


@dataclass
class _Code:
    """A method, or all the lambdas or anonymous classes whose names differ only in their numbers."""

    text: str
    uses: set[Reference]
    locks: bool
    numbers: set[int]


class Changes:
    """Raises `Incomparable` for an edit that calling methods cannot judge."""

    def __init__(self, old: Sequence[ClassFile], new: Sequence[ClassFile], fields_are_read: bool) -> None:
        if _surface(old, fields_are_read) != _surface(new, fields_are_read):
            raise Incomparable("It changes what a class declares, which running its methods cannot judge.")
        self._old, self._new = _members(old), _members(new)
        self._codes = _codes(old), _codes(new)
        before, after = self._codes
        self._changed = {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
        one_sided = [*self._old.keys() ^ self._new.keys()]
        self.ignored_fields = [each for each in one_sided if not each.descriptor.startswith("(")]
        both = [(member, self._new[key]) for key, member in self._old.items() if key in self._new]
        self.static_fields = [a.reference for a, _ in both if a.flags & STATIC and not a.is_method]
        self.names = {each.name for each in one_sided}
        """Wherever one of these stands, it may now mean something else."""
        self.names |= {a.reference.name for a, b in both if not a.is_method and a.attributes != b.attributes}
        self._require_no_new_state()
        self._require_no_threads()

    def _require_no_new_state(self) -> None:
        for field in (self._new[each] for each in self.ignored_fields if each in self._new):
            if ~field.flags & (STATIC | FINAL) or _NOT_TO_BE_SHARED.search(field.reference.descriptor):
                name = field.reference.name
                raise Incomparable(f"It keeps new state in `{name}`, and a few calls cannot show that to be safe.")

    def _require_no_threads(self) -> None:
        old, new = ({each for each in self._used(codes) if "/concurrent/" in each.owner} for codes in self._codes)
        if old != new or any(codes[key].locks for codes in self._codes for key in self._changed & codes.keys()):
            raise Incomparable("It changes code that threads share, and running one thread cannot judge that.")

    def _used(self, codes: dict[Reference, _Code]) -> set[Reference]:
        return {each for key in self._changed & codes.keys() for each in codes[key].uses}

    @property
    def numbers(self) -> list[int]:
        """The small numbers and characters of the changed methods, with constants that other files declare."""
        return sorted({n for codes in self._codes for key in self._changed & codes.keys() for n in codes[key].numbers})

    @property
    def uses_patterns(self) -> bool:
        return any(each.name in _TAKE_PATTERNS for codes in self._codes for each in self._used(codes))

    def initialized_anew(self, words: set[str]) -> list[Reference]:
        """The static fields that may start with another value. `words` are the names on the changed lines."""
        starts = any(key.name == _STARTS_CLASS or key.name.startswith("lambda$static") for key in self._changed)
        return [each for each in self.static_fields if starts and each.name in words]

    def entries(self, fields: Sequence[Reference]) -> list[Entry]:
        """The changed methods, those that use the fields, and those that lead to private ones."""
        changed = self._changed.union(*map(self._callers, fields))
        entries: list[Entry] = []
        queue = sorted(changed)
        for key in queue:
            member = self._old.get(key) if key in self._new and key.name != _STARTS_CLASS else None
            is_open = bool(member and not member.flags & PRIVATE)
            callers = set[Reference]() if is_open else self._callers(key)
            # A private method that changed together with all of its callers may have a new contract.
            if is_open or (member and key in changed and not (callers and callers <= changed)):
                entries.append(Entry(key, key in changed, not is_open))
            queue += sorted(callers.difference(queue))
        return [each for each in entries if each.changed] + [e for e in entries if not e.changed][:_MOST_CALLERS]

    def _callers(self, callee: Reference) -> set[Reference]:
        return {key for codes in self._codes for key, code in codes.items() if callee in code.uses and key != callee}


def _is_named(owner: ClassFile) -> bool:
    return not _NUMBERED.search(owner.name)


def _members(classes: Sequence[ClassFile]) -> dict[Reference, Member]:
    return {m.reference: m for each in classes if _is_named(each) for m in each.members if not m.flags & _SYNTHETIC}


def _surface(classes: Sequence[ClassFile], fields_are_read: bool) -> list[object]:
    surface: list[object] = []
    for owner in sorted(filter(_is_named, classes), key=lambda each: each.name):
        attributes = {name: value for name, value in owner.attributes.items() if name != "NestMembers"}
        surface.append((owner.name, owner.flags, owner.parent, owner.interfaces, attributes))
        for member in sorted(owner.members, key=lambda each: each.reference):
            if member.flags & _SYNTHETIC or member.reference.name == _STARTS_CLASS:
                continue
            if not is_internal(owner, member, fields_are_read) or member.flags & ~(PRIVATE | STATIC | FINAL | _VARARGS):
                flags = member.flags & ~FINAL if member.flags & PRIVATE else member.flags
                declared = {name: value for name, value in member.attributes.items() if name != "Code"}
                surface.append((member.reference, flags, declared))
    return surface


def _key(reference: Reference) -> Reference:
    if _NUMBERED.search(reference.owner):
        return Reference(_NUMBERED.sub("", reference.owner), "", "")
    if _NUMBERED.search(reference.name):
        return Reference(reference.owner, _NUMBERED.sub("", reference.name), "")
    return reference


def _codes(classes: Sequence[ClassFile]) -> dict[Reference, _Code]:
    codes: dict[Reference, _Code] = {}
    for member in (member for owner in classes for member in owner.members if member.is_method):
        instructions = cast(tuple[Value, ...], member.attributes.get("Code", ()))
        code = codes.setdefault(_key(member.reference), _Code("", set(), False, set()))
        code.text += repr(_unnumbered(instructions))
        code.uses |= set(map(_key, references_in(instructions)))
        code.numbers |= {int.from_bytes(cast(bytes, e[1]), signed=True) for e in instructions if e[0] in _PUSH_NUMBER}
        code.locks |= any(each[0] == _MONITOR_ENTER for each in instructions)
    return codes


def _unnumbered(value: object) -> object:
    if isinstance(value, Reference):
        return tuple(_NUMBERED.sub("", part) for part in value)
    return tuple(map(_unnumbered, cast(Value, value))) if isinstance(value, tuple) else value

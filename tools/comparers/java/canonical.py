"""What compiled classes do, without what no other code can see: private names, dead private code, and order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import cast

from ....core.languages.java.unchecked import UNCHECKED
from .class_file import FINAL, NATIVE, PRIVATE, PROTECTED, PUBLIC, STATIC, ClassFile, Member, Reference, Value
from .dead_stores import without_dead_stores

_CALLED_BY_THE_JVM = frozenset({
    "<init>", "serialVersionUID", "serialPersistentFields", "readObject", "readObjectNoData", "writeObject",
    "readResolve", "writeReplace", "$deserializeLambda$",
})  # fmt: skip
_TESTS = ("Lorg/junit/Test;", "Lorg/junit/jupiter/api/Test;", "Lorg/junit/jupiter/params/ParameterizedTest;")
_JUPITER = "Lorg/junit/jupiter/"
_OBJECT = "java/lang/Object"


def changed_names(
    old: Sequence[ClassFile], new: Sequence[ClassFile], in_tests: bool, fields_are_read: bool
) -> set[str] | None:
    """The names that only one version has, if it is otherwise the same. They matter only if something looks one up.

    `fields_are_read` says that the project has code which lists the fields of objects.
    """
    nameless = _internal(old, fields_are_read) ^ _internal(new, fields_are_read)
    nameless |= {each for each in _internal([*old, *new], True) if each.name.startswith("lambda$")}
    before, after = _Canonical(old, nameless, in_tests), _Canonical(new, nameless, in_tests)
    if before.form != after.form or after.has_unused_method:
        return None
    return {each.name for each in nameless if not each.name.startswith("lambda$")}


def _internal(classes: Sequence[ClassFile], fields_are_read: bool) -> set[Reference]:
    return {
        member.reference
        for owner in classes
        for member in owner.members
        if is_internal(owner, member, fields_are_read) or (_is_test(member) and not _orders_tests(owner))
    }


class _Canonical:
    def __init__(self, classes: Sequence[ClassFile], nameless: set[Reference], in_tests: bool) -> None:
        self._in_tests = in_tests
        ordered = sorted(classes, key=lambda each: each.name)
        members = [(owner, member) for owner in ordered for member in owner.members]
        tests = {m.reference: m for _, m in members if m.reference in nameless and _is_test(m)}
        free = (nameless & _internal(classes, False)) - tests.keys()
        self._private = {member.reference: member for _, member in members if member.reference in free}
        self._reached: dict[Reference, int] = {}
        self._queue: list[Member] = []
        named = [(owner, m) for owner, m in members if m.reference not in free and m.reference not in tests]
        self.form = [_header(each) for each in ordered]
        for owner, member in sorted(named, key=lambda each: each[1].reference):
            self.form.append((member.reference, self._member(member, _is_jupiter(owner))))
        for member in chain(tests.values(), self._queue):  # The queue grows while its members refer to more.
            self.form.append((member.reference.owner, member.reference.descriptor, self._member(member, False)))
        self.has_unused_method = any(m.is_method and key not in self._reached for key, m in self._private.items())

    def _member(self, member: Member, of_jupiter: bool) -> Value:
        flags, unseen = member.flags, set[str]()
        # Only a compiler reads `throws`, and code outside the project is compiled against public members alone.
        if self._in_tests or not flags & (PUBLIC | PROTECTED):
            unseen.add("Exceptions")
        if flags & PRIVATE and member.is_method:
            flags &= ~FINAL
            unseen.add("Signature")
        if _annotated(member, lambda kind: kind.startswith(_JUPITER)) or (
            of_jupiter and member.reference.name == "<init>"
        ):
            flags &= ~(PUBLIC | PROTECTED)
        attributes = {name: value for name, value in member.attributes.items() if name not in unseen}
        attributes["Exceptions"] = tuple(each for each in attributes.get("Exceptions", ()) if not _is_unchecked(each))
        attributes["Code"] = without_dead_stores(cast(Sequence[Value], attributes.get("Code", ())))
        return flags, self._renamed(tuple(sorted(attributes.items())))

    def _renamed(self, value: object) -> object:
        """Private members are numbered in the order in which code refers to them."""
        if isinstance(value, Reference):
            if value in self._private and value not in self._reached:
                self._reached[value] = len(self._reached)
                self._queue.append(self._private[value])
            return self._reached.get(value, value)
        return tuple(map(self._renamed, cast(Value, value))) if isinstance(value, tuple) else value


def _is_unchecked(thrown: object) -> bool:
    return str(cast(Value, thrown)[-1]).removeprefix("java/lang/") in UNCHECKED


def close_constructors(classes: Sequence[ClassFile], is_built: Callable[[str], bool]) -> None:
    """Nobody can tell that a package's class has got a private constructor, if nothing builds or extends it."""
    for owner in (each for each in classes if not each.flags & PUBLIC and "$" not in each.name):
        own = [each for each in owner.members if each.reference.name != "<init>"]
        built = [each for each in owner.members if each.reference[1:] == ("<init>", "()V")]
        is_static = built and all(each.flags & STATIC for each in own) and not _annotated(owner)
        if is_static and not is_built(owner.name.rpartition("/")[2]):
            owner.members = [replace(each, flags=PRIVATE) if each in built else each for each in owner.members]


def _header(owner: ClassFile) -> Value:
    flags = owner.flags & ~PUBLIC if _is_jupiter(owner) else owner.flags
    return owner.name, flags, owner.parent, owner.interfaces, sorted(owner.attributes.items())


def _annotations(holder: Member | ClassFile) -> Iterator[str]:
    for name in ("RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations"):
        yield from (kind for kind, _ in cast(tuple[tuple[str, object], ...], holder.attributes.get(name, ())))


def _annotated(holder: Member | ClassFile, wanted: Callable[[str], bool] = bool) -> bool:
    return any(map(wanted, _annotations(holder)))


def _is_test(member: Member) -> bool:
    return _annotated(member, _TESTS.__contains__)


def _orders_tests(owner: ClassFile) -> bool:
    """Or may inherit a test, which one of the same name would replace."""
    return owner.parent != _OBJECT or bool(owner.interfaces) or _annotated(owner, lambda kind: "MethodOrder" in kind)


def _is_jupiter(owner: ClassFile) -> bool:
    """JUnit 5 finds what is not public, and JUnit 4 does not."""
    kinds = [kind for member in owner.members for kind in _annotations(member) if "junit" in kind or "testng" in kind]
    return bool(kinds) and all(kind.startswith(_JUPITER) for kind in kinds)


def is_internal(owner: ClassFile, member: Member, fields_are_read: bool) -> bool:
    if not member.flags & PRIVATE or member.reference.name in _CALLED_BY_THE_JVM or _annotated(member):
        return False
    if any(each.flags & NATIVE or each.reference.name == "$deserializeLambda$" for each in owner.members):
        return False
    if member.is_method or member.flags & STATIC:
        return True
    # The names of an object's fields are part of its serialized form, and of what mappers write.
    foreign = (each for each in owner.interfaces if not each.startswith(("java/lang/", "java/util/")))
    return not (fields_are_read or not owner.has_plain_parent or any(foreign) or _annotated(owner))

"""Reads a class file into values that do not depend on the order of its constant pool."""

import struct
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from io import BytesIO
from typing import NamedTuple, cast

PUBLIC, PRIVATE, PROTECTED, STATIC, FINAL, NATIVE = 0x1, 0x2, 0x4, 0x8, 0x10, 0x100

_TEXT, _CLASS, _METHOD_HANDLE = 1, 7, 15
_NUMBER_SIZES = {3: 4, 4: 4, 5: 8, 6: 8}
_ONE_INDEX = (_CLASS, 8, 16, 19, 20)
_MEMBERS, _DYNAMIC = (9, 10, 11), (17, 18)
_LDC, _LDC_W, _TABLE_SWITCH, _LOOKUP_SWITCH, _WIDE, _IINC = 18, 19, 170, 171, 196, 132
_POOL_OPERAND = {_LDC_W, 20, *range(178, 188), 189, 192, 193, 197}
_JUMPS = {*range(153, 169), 198, 199, 200, 201}
_OPERAND_BYTES = {
    **dict.fromkeys((16, _LDC, *range(21, 26), *range(54, 59), 169, 188), 1),
    **dict.fromkeys((17, _IINC, *_POOL_OPERAND, *_JUMPS), 2),
    197: 3,
    185: 4,
    186: 4,
    200: 4,
    201: 4,
}
_INDEX_LISTS = ("Exceptions", "NestMembers", "PermittedSubclasses")
_INDEXES = ("ConstantValue", "Signature", "NestHost", "EnclosingMethod")
_LEFT_OUT = ("BootstrapMethods", "Deprecated")
"""The first is read with the code, and the second only makes a compiler warn."""

Value = tuple[object, ...]


class Reference(NamedTuple):
    owner: str
    name: str
    descriptor: str


@dataclass(frozen=True)
class Member:
    reference: Reference
    flags: int
    attributes: dict[str, Value]

    @property
    def is_method(self) -> bool:
        return self.reference.descriptor.startswith("(")


class _Stream(BytesIO):
    def number(self, size: int = 2, signed: bool = False) -> int:
        return int.from_bytes(self.read(size), signed=signed)

    def times(self, size: int = 2) -> range:
        """As often as the count that comes next says."""
        return range(self.number(size))

    def attributes(self) -> list[tuple[int, bytes]]:
        return [(self.number(), self.read(self.number(4))) for _ in self.times()]


class ClassFile:
    def __init__(self, content: bytes) -> None:
        stream = _Stream(content[8:])
        self._pool = dict(_pool(stream))
        self.flags, this, parent = stream.number(), stream.number(), stream.number()
        self.name, self.parent = self._class_name(this), self._class_name(parent)
        self.has_plain_parent = self.parent == "java/lang/Object"
        """No ancestor is known to let a library read its fields."""
        self.interfaces = tuple(self._class_name(stream.number()) for _ in stream.times())
        members = [
            (stream.number(), self._text(stream.number()), self._text(stream.number()), stream.attributes())
            for _fields_then_methods in range(2)
            for _ in stream.times()
        ]
        own = stream.attributes()
        listed = _Stream(next((data for name, data in own if self._text(name) == "BootstrapMethods"), b""))
        self._bootstraps = [[listed.number(), *(listed.number() for _ in listed.times())] for _ in listed.times()]
        self.attributes = self._attributes(own)
        self.members = [
            Member(Reference(self.name, name, descriptor), flags, self._attributes(attributes))
            for flags, name, descriptor, attributes in members
        ]

    def _text(self, index: int) -> str:
        return self._pool[index][1].decode("utf-8", "surrogateescape")

    def _class_name(self, index: int) -> str:
        return self._text(int.from_bytes(self._pool[index][1])) if index else ""

    def _constant(self, index: int) -> object:
        if not index:
            return None
        tag, data = self._pool[index]
        if tag == _TEXT:
            return self._text(index)
        if tag in _NUMBER_SIZES:
            return tag, data
        if tag in _ONE_INDEX:
            return tag, self._text(int.from_bytes(data))
        if tag == _METHOD_HANDLE:
            return tag, data[0], self._constant(int.from_bytes(data[1:]))
        first, second = struct.unpack(">HH", data)
        if tag in _MEMBERS:
            name, descriptor = map(self._text, struct.unpack(">HH", self._pool[second][1]))
            return tag, Reference(self._class_name(first), name, descriptor)
        if tag in _DYNAMIC:
            return tag, tuple(map(self._constant, self._bootstraps[first])), self._constant(second)
        return tag, self._constant(first), self._constant(second)

    def _attributes(self, attributes: list[tuple[int, bytes]]) -> dict[str, Value]:
        named = ((self._text(index), _Stream(data)) for index, data in attributes)
        read = {name: tuple(self._attribute(name, stream)) for name, stream in named if name not in _LEFT_OUT}
        return {name: value for name, value in read.items() if value or not name.endswith("isibleAnnotations")}

    def _attribute(self, name: str, stream: _Stream) -> Iterator[object]:
        def constant() -> object:
            return self._constant(stream.number())

        if name == "Code":
            yield from self._code(stream)
        elif name in _INDEX_LISTS:
            yield from sorted((constant() for _ in stream.times()), key=repr)
        elif name in _INDEXES:
            yield from (constant() for _ in range(len(stream.getvalue()) // 2))
        elif name == "InnerClasses":
            rows = [
                (self._class_name(stream.number()), constant(), constant(), stream.number()) for _ in stream.times()
            ]
            yield from (row for row in rows if row[0] == self.name)  # The others only repeat what their own files say.
        else:
            yield from self._for_reflection(name, stream)

    def _for_reflection(self, name: str, stream: _Stream) -> Iterator[object]:
        if name.endswith("isibleAnnotations"):
            annotations = (self._annotation(stream) for _ in stream.times())
            yield from sorted((each for each in annotations if each[0] != "Ljava/lang/Deprecated;"), key=repr)
        elif name.endswith("ParameterAnnotations"):
            yield from (tuple(self._annotation(stream) for _ in stream.times()) for _ in stream.times(1))
        elif name == "AnnotationDefault":
            yield self._element(stream)
        elif name == "MethodParameters":
            yield from ((self._constant(stream.number()), stream.number()) for _ in stream.times(1))
        elif name == "Record":
            for _ in stream.times():
                named = self._text(stream.number()), self._text(stream.number())
                yield named, tuple(self._attributes(stream.attributes()).items())
        elif data := stream.read():
            yield data, tuple(self._pool.items())  # Any two bytes of it may point into the pool.

    def _annotation(self, stream: _Stream) -> Value:
        kind = self._text(stream.number())
        return kind, tuple((self._text(stream.number()), self._element(stream)) for _ in stream.times())

    def _element(self, stream: _Stream) -> Value:
        tag = stream.read(1)
        if tag == b"@":
            return self._annotation(stream)
        if tag == b"[":
            return tuple(self._element(stream) for _ in stream.times())
        return tag, *(self._constant(stream.number()) for _ in range(2 if tag == b"e" else 1))

    def _code(self, stream: _Stream) -> Iterator[object]:
        """Jumps go by instruction, since a constant's place in the pool decides how long its load is."""
        stream.read(4)  # The frame's size follows from the instructions, as the attributes at the end do.
        code = stream.read(stream.number(4))
        instructions = list(self._instructions(_Stream(code)))
        place = {start: index for index, (start, _, _) in enumerate(instructions)} | {len(code): len(instructions)}
        for start, instruction, jumps in instructions:
            yield *instruction, *(place[start + jump] for jump in jumps)
        for _ in stream.times():
            yield "catch", *(place[stream.number()] for _ in range(3)), self._constant(stream.number())

    def _instructions(self, code: _Stream) -> Iterator[tuple[int, Value, list[int]]]:
        while opcode := code.read(1):
            start, operation = code.tell() - 1, opcode[0]
            size = _OPERAND_BYTES.get(operation, 0)
            if operation in (_TABLE_SWITCH, _LOOKUP_SWITCH):
                code.read(-code.tell() % 4)
                default, first = code.number(4, True), code.number(4, True)
                if operation == _TABLE_SWITCH:
                    cases = {key: code.number(4, True) for key in range(first, code.number(4, True) + 1)}
                else:
                    cases = {code.number(4, True): code.number(4, True) for _ in range(first)}
                yield start, (operation, tuple(cases)), [default, *cases.values()]
            elif operation in _JUMPS:
                yield start, (operation,), [code.number(size, True)]
            elif operation in (_LDC, _LDC_W):
                yield start, (_LDC, self._constant(code.number(size))), []
            elif operation in _POOL_OPERAND:
                yield start, (operation, self._constant(code.number()), code.read(size - 2)), []
            elif operation == _WIDE:
                widened = code.number(1)
                yield start, (operation, widened, code.read(4 if widened == _IINC else 2)), []
            else:
                yield start, (operation, code.read(size)), []


def _pool(stream: _Stream) -> Iterator[tuple[int, tuple[int, bytes]]]:
    index, count = 1, stream.number()
    while index < count:
        tag = stream.number(1)
        fixed = 2 if tag in _ONE_INDEX else 3 if tag == _METHOD_HANDLE else _NUMBER_SIZES.get(tag, 4)
        yield index, (tag, stream.read(stream.number() if tag == _TEXT else fixed))
        index += 2 if fixed == 8 else 1


def references_in(value: object) -> Iterator[Reference]:
    if isinstance(value, Reference):
        yield value
    elif isinstance(value, tuple):
        for each in cast(Value, value):
            yield from references_in(each)


def read_classes(contents: Iterable[bytes], internal: Collection[str]) -> list[ClassFile]:
    """A package's member counts as private if it is `internal` to these classes, and so can override nothing."""
    classes = [*map(ClassFile, contents)]
    for name in internal:
        owners = [each for each in classes if any(member.reference.name == name for member in each.members)]
        for owner in owners if len(owners) == 1 else ():
            owner.members = [
                replace(each, flags=each.flags | PRIVATE) if each.reference.name == name and _is_plain(each) else each
                for each in owner.members
            ]
    return classes


def _is_plain(member: Member) -> bool:
    return not member.flags & (PUBLIC | PROTECTED) and not any("Annotations" in name for name in member.attributes)

"""Turns a method's bytecode into a flow, with the private methods that only its version has inlined."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, cast

from ....core.proof.flow import (
    ERROR,
    IDENTICAL,
    TRUE,
    Assign,
    Constant,
    Flow,
    Label,
    Operand,
    Term,
    Unsupported,
    Variable,
)
from .class_file import STATIC, Member, Reference

_TYPE = re.compile(r"\[*(?:L[^;]+;|[A-Z])")
_NULL, _THIS = Term(Constant("null", False, True)), Term(Constant("this", True))
_LDC, _LDC_WIDE, _INCREMENT, _ADD, _GOTO, _THROW, _CAST, _INSTANCE_OF = 18, 20, 132, 96, 167, 191, 192, 193
_GET_STATIC, _INVOKE_STATIC, _INVOKE_DYNAMIC, _NEW_ARRAYS = 178, 184, 186, 197
_INTEGER = 3


def _table(first: int, descriptors: str) -> dict[int, str]:
    return dict(enumerate(descriptors.split(), first))


# What each opcode takes from the stack and leaves there. Only the sizes count: J is two slots, and I is one.
_COMPUTING = {
    **_table(9, "()J ()J ()I ()I ()I ()J ()J"),
    **_table(_ADD, "(II)I (JJ)J " * 10 + "(I)I (J)J " * 2 + "(II)I (JI)J " * 3 + "(II)I (JJ)J " * 3),
    **_table(133, "(I)J (I)I (I)J (J)I (J)I (J)J (I)I (I)J (I)J (J)I (J)J (J)I (I)I (I)I (I)I"),
    **_table(148, "(JJ)I (II)I (II)I (JJ)I (JJ)I"),
    _INSTANCE_OF: "(I)I",
}
_ACTING = {
    **_table(46, "(II)I (II)J (II)I (II)J (II)I (II)I (II)I (II)I"),
    **_table(79, "(III)V (IIJ)V (III)V (IIJ)V (III)V (III)V (III)V (III)V"),
    **_table(108, "(II)I (JJ)J"),  # Division and remainder fail for zero.
    **_table(112, "(II)I (JJ)J"),
    **_table(187, "()I (I)I (I)I (I)I"),
    _CAST: "(I)I",
    **_table(194, "(I)V (I)V"),
}
_SHUFFLES = _table(87, "a: ab: a:aa ab:bab abc:cabc ab:abab abc:bcabc abcd:cdabcd ab:ba")


def flow_of(method: Member, helpers: Mapping[Reference, Member], inlined: set[Reference]) -> Flow:
    """Adds the helpers that it uses to `inlined`."""
    flow = Flow()
    taken, given = method.reference.descriptor.split(")")
    slots = [index for index, each in enumerate(_TYPE.findall(taken)) for _ in range(1 + (each in "JD"))]
    arguments = [_THIS] * (not method.flags & STATIC) + [Term(("parameter", each)) for each in slots]
    result = _Frame(flow, method, helpers, inlined).run(arguments)
    if given == "Z":  # A boolean that is not false is true, so `return a` is `if (a) return true; return false`.
        result = flow.choose(Term(IDENTICAL, (result, _integer(0))), lambda: _integer(0), lambda: _integer(1))
    flow.end("return", result)
    return flow


def _sizes(descriptor: str) -> tuple[int, int]:
    taken, given = (_TYPE.findall(each) for each in descriptor.split(")"))
    return sum(1 + (each in "JD") for each in taken), sum((each != "V") + (each in "JD") for each in given)


def _integer(value: int) -> Term:
    return Term(Constant(str(value), bool(value), True))


class _Frame:
    def __init__(self, flow: Flow, method: Member, helpers: Mapping[Reference, Member], inlined: set[Reference]):
        self._flow, self._method, self._helpers, self._inlined = flow, method, helpers, inlined
        code = cast(Sequence[Any], method.attributes.get("Code", ()))
        self._code = [each for each in code if each[0] != "catch"]
        self._catches = [each[1:] for each in code if each[0] == "catch"]
        self._locals, self._stack = (defaultdict[int, Variable](flow.variable) for _ in range(2))
        self._labels = defaultdict[int, Label](Label)
        self._depths = {0: 0} | {handler: 1 for _, _, handler, _ in self._catches}
        self._depth, self._result = 0, flow.variable()

    def run(self, arguments: Sequence[Operand]) -> Variable:
        flow, handlers = self._flow, defaultdict[tuple[Any, ...], Label](Label)
        for slot, each in enumerate(arguments):
            flow.assign(self._locals[slot], each)
        heads = {target for index, each in enumerate(self._code) for target in _targets(each) if target <= index}
        with flow.exit("return", alone=True):
            for index, instruction in enumerate(self._code):
                self._depth = self._depths.get(index, self._depth)
                flow.place(self._labels[index])
                covering = tuple(each[2:] for each in self._catches if each[0] <= index < each[1])
                with flow.catching(handlers[covering]):
                    if index in heads:  # A loop that does nothing but arithmetic would be unrolled without end.
                        flow.act("round")
                    self._instruction(instruction)
            for covering, label in handlers.items():
                flow.place(label)
                flow.assign(self._stack[0], ERROR)
                for handler, kind in covering:
                    flow.jump_if(Term(("is a", kind), (ERROR,)) if kind else TRUE, self._labels[handler])
                flow.throw(ERROR)
        return self._result

    def _pop(self, slots: int) -> list[Variable]:
        self._depth -= slots
        return [self._stack[self._depth + each] for each in range(slots)]

    def _push(self, *values: Operand) -> None:
        """A value of two slots stands in both."""
        for each in [self._flow.variable(value) for value in values]:
            self._flow.assign(self._stack[self._depth], each)
            self._depth += 1

    def _label(self, index: int) -> Label:
        self._depths[index] = self._depth
        return self._labels[index]

    def _instruction(self, instruction: Any) -> None:
        opcode, operand = instruction[0], instruction[1]
        if opcode in _ACTING or opcode in _COMPUTING:
            self._apply(instruction, _ACTING.get(opcode) or _COMPUTING[opcode], opcode in _ACTING)
        elif opcode in _SHUFFLES:
            before, after = _SHUFFLES[opcode].split(":")
            self._push(*map(dict(zip(before, self._pop(len(before)), strict=True)).__getitem__, after))
        elif 0 < opcode <= _LDC_WIDE:
            self._push(*[_constant(opcode, operand)] * (1 + (opcode == _LDC_WIDE)))
        elif _LDC_WIDE < opcode < 79 or opcode == _INCREMENT:
            self._access(opcode, operand)
        elif _GET_STATIC <= opcode <= _INVOKE_DYNAMIC:
            self._member(opcode, operand)
        elif opcode == _NEW_ARRAYS:
            self._apply(instruction, f"({'I' * instruction[2][0]})I", True)
        elif 172 <= opcode < _GET_STATIC:
            given = self._pop(_sizes(self._method.reference.descriptor)[1])
            self._flow.leave("return", Assign(self._result, given[0] if given else _NULL))
        else:
            self._jump(opcode, operand, _targets(instruction))

    def _apply(self, action: Any, descriptor: str, has_effect: bool) -> None:
        taken, given = _sizes(descriptor)
        operands = self._pop(taken)
        self._push(*[self._flow.act(action, *operands) if has_effect else Term(action, tuple(operands))] * given)

    def _access(self, opcode: int, operand: bytes) -> None:
        if opcode == _INCREMENT:
            step = _integer(int.from_bytes(operand[1:], signed=True))
            self._flow.assign(self._locals[operand[0]], Term((_ADD, b""), (self._locals[operand[0]], step)))
            return
        number = opcode - (54 if (is_store := opcode >= 54) else 21)
        kind, slot = (number, operand[0]) if number < 5 else divmod(number - 5, 4)
        variables = [self._locals[slot + each] for each in range(1 + (kind in (1, 3)))]
        if is_store:
            for variable, value in zip(variables, self._pop(len(variables)), strict=True):
                self._flow.assign(variable, value)
        else:
            self._push(*variables)

    def _member(self, opcode: int, operand: Any) -> None:
        reference = operand[1]
        descriptor = operand[2][2] if opcode == _INVOKE_DYNAMIC else reference.descriptor
        if opcode < 182:
            descriptor = f"({descriptor})V" if opcode % 2 else f"(){descriptor}"
        if has_receiver := opcode not in (_GET_STATIC, _GET_STATIC + 1, _INVOKE_STATIC, _INVOKE_DYNAMIC):
            descriptor = f"(I{descriptor[1:]}"
        helper = self._helpers.get(reference)
        if not helper or reference.owner != self._method.reference.owner:
            self._apply((opcode, operand), descriptor, True)
            return
        taken, given = _sizes(descriptor)
        arguments = self._pop(taken)
        if has_receiver:
            self._flow.act("require an object", arguments[0], is_idle_for=lambda value: value.kind == _THIS.kind)
        self._inlined.add(reference)
        others = {key: each for key, each in self._helpers.items() if key != reference}
        self._push(*[_Frame(self._flow, helper, others, self._inlined).run(arguments)] * given)

    def _jump(self, opcode: int, operand: Any, targets: Sequence[int]) -> None:
        if opcode == _GOTO:
            self._flow.jump(self._label(targets[0]))
        elif opcode == _THROW:
            self._flow.throw(*self._pop(1))
        elif opcode in (170, 171):
            [value] = self._pop(1)
            for key, target in zip(operand, targets[1:], strict=True):
                self._flow.jump_if(Term(IDENTICAL, (value, _integer(key))), self._label(target))
            self._flow.jump(self._label(targets[0]))
        elif opcode in (198, 199):
            self._flow.jump_if(Term(IDENTICAL, (*self._pop(1), _NULL)), self._label(targets[0]), opcode == 198)
        elif 153 <= opcode < _GOTO:
            # Each relation comes with its negation: equal, less and greater.
            relation, is_negated = divmod((opcode - 153) % 6, 2)
            sides = (*self._pop(1), _integer(0)) if opcode < 159 else tuple(self._pop(2))
            condition = Term("less" if relation else IDENTICAL, sides[::-1] if relation == 2 else sides)
            self._flow.jump_if(condition, self._label(targets[0]), not is_negated)
        else:
            raise Unsupported


def _targets(instruction: Sequence[Any]) -> list[int]:
    is_jump = 153 <= instruction[0] <= 171 or instruction[0] in (198, 199)
    return [each for each in instruction[1:] if isinstance(each, int)] if is_jump else []


def _constant(opcode: int, operand: Any) -> Term:
    if opcode < 9:
        return _integer(opcode - 3) if opcode > 1 else _NULL
    if opcode < _LDC or operand[0] == _INTEGER:
        return _integer(int.from_bytes(operand if opcode < _LDC else operand[1], signed=True))
    return Term(Constant(repr(operand), True))

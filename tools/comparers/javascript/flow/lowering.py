"""Turns a JavaScript function into a flow, with the helpers and constants that only its version has put in place."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import partial

from tree_sitter import Node

from .....core.languages.grammar import items, words
from .....core.languages.source import is_bare_string, outward
from .....core.proof.flow import (
    ERROR,
    FALSE,
    IDENTICAL,
    ITEM,
    TRUE,
    TUPLE,
    Assign,
    Constant,
    Flow,
    Label,
    Operand,
    Term,
    Unsupported,
    Variable,
)
from ..scopes import bound_by
from ..syntax import CLASSES, FUNCTIONS, bare, has, part, string_value, text
from .variables import NULL, UNDEFINED, Variables, Version

_SINGLETONS = {"true": TRUE, "false": FALSE, "null": NULL, "undefined": UNDEFINED}
_LINKS = words("member_expression subscript_expression call_expression")
_NAMES = words("identifier shorthand_property_identifier shorthand_property_identifier_pattern")
_DECLARATIONS = words("variable_declaration lexical_declaration")
_HOISTED = words("function_declaration generator_function_declaration")
_NUMBERS = words("number unary_expression")
_READ_BY_BUNDLERS = re.compile(
    r"""(?:require(?:\.\w+)?|import(?:\.meta\.\w+)?)\(\s*(?:/\*.*\*/\s*)?["'`][^()]*\)"""
    r"""|new URL\([^()]*import\.meta[^()]*\)|(?:process|import\.meta)\.env(?:\.\w+|\[["']\w+["']\])"""
)


def flow_of(version: Version, function: Node) -> Flow:
    """Its parameters are taken as bound, so the two versions need the same head."""
    flow = Flow()
    variables = Variables(flow, version, function)
    variables.enter(function)
    for name in bound_by(part(function, "parameters", "parameter")):
        variables.store(name, Term(("parameter", text(name))))
    flow.end("return", _Frame(flow, version, variables, (function,)).run())
    return flow


def literal(node: Node) -> Term | None:
    if node.type == "string":
        return Term(Constant(repr(string_value(node)), bool(string_value(node))))
    if node.type in _NUMBERS and re.fullmatch(r"-?(?:0|[1-9]\d*)(?:\.\d+)?", text(node)):
        return Term(Constant(repr(float(text(node))), bool(float(text(node)))))
    return _SINGLETONS.get(node.type)


def is_read_by_bundlers(node: Node) -> bool:
    """They find a module or a setting only if its name is written out in place."""
    return node.type in {*_LINKS, "new_expression"} and bool(_READ_BY_BUNDLERS.fullmatch(text(node)))


def _field(node: Node, *names: str) -> Node:
    if found := part(node, *names):
        return found
    raise Unsupported


def _is_strict(node: Node) -> bool:
    blocks = [each for each in outward(node) if each.type in ("program", "statement_block")]
    starts = (each for block in blocks for each in items(block)[:1] if is_bare_string(each))
    is_module = any(each.type in ("import_statement", "export_statement") for each in items(blocks[-1]))
    return is_module or any("use strict" in text(e) for e in starts) or any(e.type in CLASSES for e in outward(node))


class _Frame:
    def __init__(self, flow: Flow, version: Version, variables: Variables, calls: tuple[Node, ...]) -> None:
        """`calls` leads from the compared function to the one that this frame runs."""
        self._flow, self._version, self._variables, self._calls = flow, version, variables, calls
        self._result = flow.variable()
        self._returned: Callable[[Node | None], Operand] = self._value

    def run(self) -> Variable:
        body = _field(self._calls[-1], "body")
        with self._flow.exit("return", alone=True):
            if body.type == "statement_block":
                self._statement(body)
            self._flow.assign(self._result, self._returned(None if body.type == "statement_block" else body))
        return self._result

    def _statement(self, node: Node | None) -> None:
        if not node or node.type == "empty_statement":
            return
        match node.type:
            case "statement_block" | "else_clause" | "finally_clause":
                self._variables.enter(node)
                self._block(items(node))
            case "if_statement":
                ways = (partial(self._statement, part(node, each)) for each in ("consequence", "alternative"))
                self._flow.choose(self._value(part(node, "condition")), *ways)
            case "for_statement" | "while_statement" | "do_statement":
                self._loop(node)
            case "for_in_statement":
                self._for_each(node)
            case "switch_statement":
                self._switch(node)
            case "try_statement":
                self._try(node)
            case _:
                self._simple(node)

    def _block(self, statements: Sequence[Node]) -> None:
        for each in (each for each in statements if each.type in _HOISTED and each not in self._version.own.values()):
            if each.parent != part(self._calls[-1], "body"):
                raise Unsupported
            self._variables.store(_field(each, "name"), self._variables.closure(each))
        for each in (each for each in statements if each.type not in _HOISTED):
            self._statement(each)

    def _simple(self, node: Node) -> None:
        first = next(iter(items(node)), None)
        match node.type:
            case "expression_statement" if not is_bare_string(node):
                self._value(first)
            case "variable_declaration" | "lexical_declaration":
                for each in (e for e in items(node) if part(e, "value") or node.type == "lexical_declaration"):
                    self._assign(_field(each, "name"), part(each, "value"))
            case "return_statement":
                self._flow.leave("return", Assign(self._result, self._returned(first)))
            case "break_statement" | "continue_statement" if not first:
                self._flow.leave(node.type)
            case "throw_statement":
                self._flow.throw(self._value(first))
            case _:
                raise Unsupported

    def _loop(self, node: Node) -> None:
        flow, start, condition = self._flow, part(node, "initializer"), part(node, "condition")

        def test() -> None:
            if condition and condition.type != "empty_statement":
                flow.choose(self._value(condition), lambda: None, lambda: flow.leave("break_statement"))

        self._variables.enter(node)
        (self._statement if not start or start.type in {*_DECLARATIONS, "empty_statement"} else self._value)(start)
        with flow.exit("break_statement"):
            flow.place(head := Label())
            flow.act("round")  # A loop with no action would be unrolled without end.
            if node.type != "do_statement":
                test()
            with flow.exit("continue_statement"):
                self._statement(part(node, "body"))
            if node.type == "do_statement":
                test()
            self._value(part(node, "increment"))
            flow.jump(head)

    def _for_each(self, node: Node) -> None:
        flow, kind, done = self._flow, (text(part(node, "operator")), has(node, "await")), Label()
        if part(node, "value") or (has(node, "await") and self._calls[1:]):
            raise Unsupported
        self._variables.enter(node)
        iterator = flow.act(("iterate", kind), self._value(part(node, "right")))
        with flow.exit("break_statement"), flow.protected(partial(flow.act, "close", iterator)):
            flow.place(head := Label())
            flow.jump_if(Term("is past the end", (item := flow.act("next", iterator),)), done)
            self._store(_field(node, "left"), item)
            with flow.exit("continue_statement"):
                self._statement(part(node, "body"))
            flow.jump(head)
        flow.place(done)

    def _switch(self, node: Node) -> None:
        flow, value, body = self._flow, self._value(part(node, "value")), _field(node, "body")
        starts, end = {each: Label() for each in items(body)}, Label()
        self._variables.enter(body)
        for each in (each for each in starts if each.type == "switch_case"):
            flow.jump_if(self._equal(value, self._value(part(each, "value"))), starts[each])
        flow.jump(next((label for each, label in starts.items() if each.type == "switch_default"), end))
        with flow.exit("break_statement"):
            for each, label in starts.items():
                flow.place(label)
                self._block([e for e in each.children_by_field_name("body") if not e.is_extra])
        flow.place(end)

    def _try(self, node: Node) -> None:
        flow, handler, done = self._flow, Label(), Label()
        catch, last = part(node, "handler"), part(node, "finalizer")
        with flow.protected(lambda: self._statement(last)) if last else nullcontext():
            with flow.catching(handler):
                self._statement(part(node, "body"))
            flow.jump(done)
            flow.place(handler)
            if catch:
                self._variables.enter(catch)
                if name := part(catch, "parameter"):
                    self._store(name, flow.variable(ERROR))
                self._statement(part(catch, "body"))
            else:
                flow.throw(ERROR)
            flow.place(done)

    def _assign(self, target: Node, source: Node | None) -> Operand:
        if target.type not in ("object_pattern", "array_pattern"):
            _, store = self._place(target)
            store(value := self._value(source))
        elif source and (helper := self._helper(source)) and all(each.type in _NAMES for each in items(target)):
            parts, value = self._inline(helper, source, target), _never_seen()
            for index, each in enumerate(items(target)):
                self._store(each, Term(ITEM, (parts, Term(index))))
        else:
            self._store(target, value := self._value(source))
        return value

    def _store(self, target: Node, value: Operand) -> None:
        flow, inner = self._flow, items(target)
        if target.type in _NAMES:
            self._variables.store(target, value)
        elif target.type in ("assignment_pattern", "object_assignment_pattern"):
            is_missing = Term(IDENTICAL, (value, UNDEFINED))
            self._store(inner[0], flow.choose(is_missing, lambda: self._value(inner[1]), lambda: value))
        elif target.type == "object_pattern" and inner and all(each.type != "rest_pattern" for each in inner):
            for each in inner:
                key = part(each, "key", "left") or each
                self._store(part(each, "value") or each, flow.act("get", value, self._key(key)))
        elif target.type == "array_pattern" and all(each.type in _NAMES for each in inner):
            unpacked = flow.act(("unpack", *(each.type for each in target.children)), value)
            for index, each in enumerate(inner):
                self._store(each, Term(ITEM, (unpacked, Term(index))))
        else:
            raise Unsupported

    def _key(self, node: Node) -> Operand:
        if node.type == "computed_property_name":
            return self._flow.act("key", self._value(items(node)[0]))
        if node.type == "private_property_identifier":
            return Term(text(node))
        return literal(node) or Term(Constant(repr(text(node)), True))

    def _place(self, node: Node) -> tuple[Callable[[], Operand], Callable[[Operand], object]]:
        """Evaluates what leads to it, and gives the ways to load and to store."""
        if (node := bare(node)).type in _NAMES:
            return partial(self._variables.load, node), partial(self._variables.store, node)
        parts = self._value(_field(node, "object")), self._member(node)
        return partial(self._flow.act, "get", *parts), partial(self._flow.act, "set", *parts)

    def _member(self, node: Node) -> Operand:
        return self._key(name) if (name := part(node, "property")) else self._value(_field(node, "index"))

    def _value(self, node: Node | None) -> Operand:
        if not node:
            return UNDEFINED
        if constant := literal(node := bare(node)):
            return constant
        if node.type in _NAMES:
            binding = self._version.scopes.of.get(node)
            own = self._version.own.get(binding) if binding else None
            return (own and literal(own)) or self._variables.load(node)
        if node.type in FUNCTIONS | CLASSES:
            return self._variables.closure(node)
        if node.type in _LINKS:
            result = self._flow.variable(UNDEFINED)
            with self._flow.exit("chain"):
                self._flow.assign(result, self._link(node)[0])
            return result
        return self._operator(node) if part(node, "left", "operator") else self._operation(node)

    def _link(self, node: Node, is_called: bool = False) -> tuple[Operand, Operand]:
        """Of a chain that `?.` may cut short: its value, and the `this` that a call of it gets."""
        flow = self._flow
        if node.type == "parenthesized_expression" and bare(node).type in _LINKS and is_called:
            raise Unsupported
        if node.type not in _LINKS:
            return self._variables.load(node, True) if is_called and node.type in _NAMES else self._value(
                node
            ), UNDEFINED
        if helper := self._helper(node):
            return self._inline(helper, node), UNDEFINED
        if is_read_by_bundlers(node):
            flow.act("written out")
        is_call = node.type == "call_expression"
        owner, receiver = self._link(items(node)[0], is_call)
        if has(node, "optional_chain") or has(node, "?."):
            flow.choose(self._is_nullish(owner), lambda: flow.leave("chain"), lambda: None)
        if not is_call:
            return flow.act("get", owner, self._member(node)), owner
        if (arguments := _field(node, "arguments")).type != "arguments":
            raise Unsupported
        return flow.act("call", owner, receiver, *self._values(items(arguments))), UNDEFINED

    def _values(self, nodes: Iterable[Node]) -> list[Operand]:
        return [self._value(each) for each in nodes]

    def _operator(self, node: Node) -> Operand:
        flow, operator, sides = self._flow, text(part(node, "operator")), items(node)
        if node.type == "assignment_expression":
            return self._assign(*sides)
        if node.type == "binary_expression":
            return self._binary(operator, self._value(sides[0]), sides[1])
        if node.type == "unary_expression":
            return self._unary(operator, bare(sides[0]))
        if operator in ("&&=", "||=", "??=") or node.type not in (
            "update_expression",
            "augmented_assignment_expression",
        ):
            raise Unsupported
        load, store = self._place(sides[0])
        if node.type == "update_expression":
            store(result := flow.act(operator, earlier := flow.act("to number", load())))
            return earlier if node.children[0] == sides[0] else result
        store(result := self._binary(operator[:-1], load(), sides[1]))
        return result

    def _binary(self, operator: str, left: Operand, right: Node) -> Operand:
        flow, other = self._flow, partial(self._value, right)
        if operator in ("&&", "||", "??"):
            ways = (lambda: left, other) if operator == "||" else (other, lambda: left)
            return flow.choose(self._is_nullish(left) if operator == "??" else left, *ways)
        if operator not in ("===", "!==", "==", "!="):
            return flow.act(operator, left, other())
        if len(operator) == 3:
            is_equal = self._equal(left, other())
        else:
            is_equal = self._is_nullish(left) if right.type == "null" else flow.act("==", left, other())
        return self._boolean(is_equal, operator[0] == "=")

    def _equal(self, left: Operand, right: Operand) -> Term:
        return Term(IDENTICAL if {left, right} & {*_SINGLETONS.values()} else "===", (left, right))

    def _is_nullish(self, value: Operand) -> Operand:
        return self._flow.choose(self._equal(value, NULL), lambda: TRUE, lambda: self._equal(value, UNDEFINED))

    def _boolean(self, condition: Operand, truth: bool) -> Operand:
        return self._flow.choose(condition, lambda: TRUE if truth else FALSE, lambda: FALSE if truth else TRUE)

    def _unary(self, operator: str, operand: Node) -> Operand:
        if operator == "delete":
            if "?." in text(operand):
                raise Unsupported
            return self._flow.act(operator, self._value(_field(operand, "object")), self._member(operand))
        if operator == "typeof" and operand.type in _NAMES and not self._variables.is_declared(operand):
            return self._flow.act((operator, text(operand)))
        value = self._value(operand)
        if operator == "!":
            return self._boolean(value, False)
        return Term(operator, (value,)) if operator == "typeof" else self._flow.act(("unary", operator), value)

    def _operation(self, node: Node) -> Operand:
        flow, inner = self._flow, items(node)
        match node.type:
            case "this" | "super" | "import":
                return Term(node.type)
            case "regex" | "number" | "string_fragment" | "escape_sequence":
                return flow.act(text(node)) if node.type == "regex" else Term((node.type, text(node)))
            case "await_expression" | "yield_expression" if self._calls[1:]:
                raise Unsupported  # No helper is `async` or a generator, so the file would not load.
            case "ternary_expression":
                return flow.choose(self._value(inner[0]), lambda: self._value(inner[1]), lambda: self._value(inner[2]))
            case "sequence_expression":
                return self._values(inner)[-1]
            case "new_expression":
                return flow.act("new", self._link(inner[0], True)[0], *self._values(items(part(node, "arguments"))))
            case "pair":
                return Term("entry", (self._key(inner[0]), self._value(inner[1])))
            case "object":
                return flow.act("object", *map(self._entry, inner))
            case (
                "array"
                | "template_string"
                | "template_substitution"
                | "spread_element"
                | "await_expression"
                | "yield_expression"
            ):
                shape = [each.type if not each.is_named else "" for each in node.children if not each.is_extra]
                return flow.act((node.type, *_without_last_comma(shape)), *self._values(inner))
            case _:
                raise Unsupported

    def _entry(self, node: Node) -> Operand:
        if node.type != "shorthand_property_identifier":
            return self._value(node)
        return Term("entry" if text(node) != "__proto__" else node.type, (self._key(node), self._value(node)))

    def _helper(self, call: Node) -> Node | None:
        callee = part(call, "function") if call.type == "call_expression" else None
        if callee and callee.type == "identifier" and (binding := self._version.scopes.of.get(callee)):
            return found if (found := self._version.own.get(binding)) and found.type in FUNCTIONS else None
        if not callee or text(part(callee, "object")) != "this" or has(callee, "optional_chain"):
            return None
        method = next((each for each in outward(call) if each.type in FUNCTIONS - {"arrow_function"}), None)
        if not method or not method.parent or has(method, "static"):
            return None
        return self._version.methods.get((method.parent, text(part(callee, "property"))))

    def _inline(self, helper: Node, call: Node, pattern: Node | None = None) -> Variable:
        """With a `pattern`, the result is the tuple of what that takes from it."""
        arguments, parameters = _field(call, "arguments"), _field(helper, "parameters", "parameter")
        is_spread = arguments.type != "arguments" or any(each.type == "spread_element" for each in items(arguments))
        if helper in self._calls or is_spread or _is_strict(helper) != _is_strict(_field(self._calls[0], "body")):
            raise Unsupported
        values = self._values(items(arguments))
        frame = _Frame(self._flow, self._version, self._variables, (*self._calls, helper))
        if pattern:
            frame._returned = partial(frame._taken_apart, pattern)
        self._variables.enter(helper)
        for each in items(parameters) if parameters.type == "formal_parameters" else [parameters]:
            frame._store(each, values.pop(0) if values else UNDEFINED)
        return frame.run()

    def _taken_apart(self, pattern: Node, node: Node | None) -> Operand:
        """An object or an array that is made only to be taken apart is never seen."""
        inner = items(bare(node)) if node else []
        kinds = {each.type for each in inner}
        if not node or f"{bare(node).type}_pattern" != pattern.type or kinds & {"spread_element", "method_definition"}:
            self._flow.end("return", _never_seen())
            return UNDEFINED
        values = [self._value(items(each)[-1] if each.type == "pair" else each) for each in inner]
        if pattern.type == "array_pattern":
            names, wanted = _places(bare(node)), _places(pattern)
        else:
            names, wanted = [text(part(each, "key") or each) for each in inner], list(map(text, items(pattern)))
        if not {*wanted} <= {*names} or not all(re.fullmatch(r"(?!__)\w+", each) for each in names):
            raise Unsupported
        return Term(TUPLE, tuple(map(dict(zip(names, values, strict=True)).__getitem__, wanted)))


def _never_seen() -> Term:
    """No flow that uses it is like another."""
    return Term(object())


def _places(array: Node) -> list[str]:
    """Of its items, which may have holes between them."""
    commas = [each.start_byte for each in array.children if each.type == ","]
    return [str(sum(at < item.start_byte for at in commas)) for item in items(array)]


def _without_last_comma(shape: list[str]) -> list[str]:
    return [*shape[:-2], "]"] if shape[-3:] == ["", ",", "]"] else shape

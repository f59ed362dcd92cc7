"""Turns a Python function into a flow, with the helpers and constants that only its version has put in place."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial

from .....core.proof.flow import (
    ERROR,
    FALSE,
    IDENTICAL,
    ITEM,
    TRUE,
    TUPLE,
    UNSET,
    Assign,
    Constant,
    Flow,
    Label,
    Operand,
    Term,
    Unsupported,
    Variable,
)
from .....core.proof.lockstep import run_alike
from ..inside.annotations import is_plain, last_name
from ..inside.outline import Function, defaults_of
from ..inside.top_level import bound_by
from .names import Closure, Comprehension, Definition, Locals, free_names, head_of, is_immutable, literal

_NONE = Term(Constant("None", False, True))
_PRIVATE_NAME = re.compile(r"\b__\w*[^\W_]\b")


@dataclass
class Module:
    """One version."""

    fixed: Mapping[str, Term]
    helpers: Mapping[tuple[str, ...], Function]
    """By their classes and their name."""
    constants: Mapping[str, ast.expr]
    functions: Mapping[str, Definition]
    """Those whose calls may pass an argument by position or by name alike."""
    ignores_causes: bool
    closures: defaultdict[Hashable, list[tuple[Hashable, Flow]]]
    """Those of both versions, by their heads."""
    used: set[str] = field(default_factory=set[str])
    """The helpers and constants that were put in place."""


def flow_of(module: Module, function: Function, captured: Sequence[str] = ()) -> Flow:
    flow, names = Flow(), Locals(function.node)
    flow.act(("start", names.yields))
    arguments = {name: Term(("parameter", name)) for name in (*names.parameters, *captured)}
    flow.end("return", _Frame(flow, module, function, ()).run(arguments))
    return flow


class _Frame:
    def __init__(self, flow: Flow, module: Module, function: Function, callers: tuple[Function, ...]) -> None:
        self._flow, self._module, self._function, self._callers = flow, module, function, callers
        self._locals = Locals(function.node)
        self._variables: dict[str, Variable] = {}
        self._in_comprehension: set[str] = set()
        self._result = flow.variable()
        self._handled: list[str | None] = []

    def run(self, arguments: Mapping[str, Operand]) -> Variable:
        for name in sorted({*arguments, *self._locals.assigned}):
            self._variables[name] = self._flow.variable(arguments.get(name, UNSET))
        with self._flow.exit("return", alone=True):
            self._block(self._function.node.body)
            self._flow.assign(self._result, _NONE)
        return self._result

    def _block(self, statements: Iterable[ast.stmt]) -> None:
        for each in statements:
            self._statement(each)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.If(test, body, orelse):
                self._flow.choose(
                    self._truth(self._value(test)), lambda: self._block(body), lambda: self._block(orelse)
                )
            case ast.While(test):
                self._loop(node, lambda done: self._flow.jump_if(self._truth(self._value(test)), done, False))
            case ast.For(target, source) | ast.AsyncFor(target, source):
                self._loop(node, self._iterate(target, self._value(source), isinstance(node, ast.AsyncFor)))
            case ast.With() | ast.AsyncWith():
                self._with(node)
            case ast.Try():
                self._try(node)
            case ast.Return(value):
                self._flow.leave("return", Assign(self._result, self._value(value)))
            case ast.Break() | ast.Continue():
                self._flow.leave(type(node).__name__)
            case ast.Raise():
                self._raise(node)
            case ast.Assert():
                self._assert(node)
            case _:
                self._simple(node)

    def _simple(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(value):
                self._value(value)
            case ast.Assign(_, value) | ast.AnnAssign(ast.Name(), _, ast.expr() as value):
                self._assign(node.targets if isinstance(node, ast.Assign) else [node.target], self._value(value))
            case ast.AnnAssign(target, annotation, ast.expr() as value):
                self._store(target, self._value(value))
                self._flow.act(ast.dump(annotation))
            case ast.AugAssign(target, op, value):
                load, store = self._place(target)
                store(self._flow.act(("in place", type(op)), load(), self._value(value)))
            case ast.Delete(targets):
                self._delete(targets)
            case ast.Import() | ast.ImportFrom():
                for name in bound_by(node):
                    self._store(ast.Name(name), self._flow.act((ast.dump(node), name)))
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                self._store(ast.Name(name), self._closure(node))
            case ast.Pass() | ast.Global() | ast.AnnAssign(ast.Name()):
                pass
            case _:
                raise Unsupported

    def _assign(self, targets: Sequence[ast.expr], value: Operand) -> None:
        for target in targets:
            self._store(target, value)
            if isinstance(target, ast.Name) and target.id not in self._locals.read:
                # Such a variable may be there to keep an object alive.
                self._flow.act("keep", value, is_idle_for=_is_constant)

    def _loop(self, node: ast.While | ast.For | ast.AsyncFor, start_round: Callable[[Label], None]) -> None:
        flow, head, done, end = self._flow, Label(), Label(), Label()
        with flow.exit("Break"):
            flow.place(head)
            start_round(done)
            with flow.exit("Continue"):
                self._block(node.body)
            flow.jump(head)
        flow.jump(end)
        flow.place(done)
        self._block(node.orelse)
        flow.place(end)

    def _iterate(self, target: ast.expr, source: Operand, is_async: bool) -> Callable[[Label], None]:
        iterator = self._awaiting(is_async, "iterate", source)

        def start_round(done: Label) -> None:
            item = self._flow.act("next", iterator)
            self._flow.jump_if(Term("is past the end", (item,)), done)
            self._store(target, item)

        return start_round

    def _awaiting(self, is_async: bool, action: str, operand: Operand) -> Variable:
        if is_async and not isinstance(self._function.node, ast.AsyncFunctionDef):
            raise Unsupported
        return self._flow.act((action, is_async), operand)

    def _with(self, node: ast.With | ast.AsyncWith) -> None:
        flow = self._flow

        def fail(entered: Variable, error: Variable) -> None:
            flow.choose(flow.act("exit", entered, error), lambda: None, lambda: flow.throw(error))

        with ExitStack() as managers:
            for item in node.items:
                entered = self._awaiting(isinstance(node, ast.AsyncWith), "enter", self._value(item.context_expr))
                managers.enter_context(flow.protected(partial(flow.act, "exit", entered), partial(fail, entered)))
                if item.optional_vars:
                    self._store(item.optional_vars, Term("entered value", (entered,)))
            self._block(node.body)

    def _try(self, node: ast.Try) -> None:
        flow, handler, done = self._flow, Label(), Label()
        with flow.protected(lambda: self._block(node.finalbody)) if node.finalbody else ExitStack():
            with flow.catching(handler):
                self._block(node.body)
            self._block(node.orelse)
            flow.jump(done)
            flow.place(handler)
            with flow.handling(error := flow.variable(ERROR)):
                for each in node.handlers:
                    self._except(each, error, done)
            flow.throw(error)
            flow.place(done)

    def _except(self, node: ast.ExceptHandler, error: Variable, done: Label) -> None:
        flow, skipped = self._flow, Label()
        if node.type:
            flow.jump_if(Term("matches", (error, self._value(node.type))), skipped, False)
        if node.name in self._locals.declared_global:
            raise Unsupported
        variable = self._variables[node.name] if node.name else flow.variable()
        flow.assign(variable, error)
        with flow.protected(lambda: flow.assign(variable, UNSET)):
            self._handled.append(node.name)
            self._block(node.body)
            self._handled.pop()
        flow.jump(done)
        flow.place(skipped)

    def _raise(self, node: ast.Raise) -> None:
        if not node.exc and self._flow.handled:
            self._flow.throw(self._flow.handled)
            return
        operands = [self._value(each) for each in (node.exc, node.cause) if each]
        # Naming the handled exception as the cause changes only how a traceback words their link.
        if isinstance(node.cause, ast.Name) and [node.cause.id] == self._handled[-1:] and self._module.ignores_causes:
            operands = operands[: 1 if self._locals.is_only_caught(node.cause.id) else 2]
        self._flow.act(("raise", len(operands)), *operands)
        self._flow.end("unreachable")

    def _assert(self, node: ast.Assert) -> None:
        self._flow.jump_if(Term("asserts are on"), done := Label(), False)
        self._flow.jump_if(self._truth(self._value(node.test)), done)
        self._flow.act(("fail", bool(node.msg)), self._value(node.msg))
        self._flow.end("unreachable")
        self._flow.place(done)

    def _truth(self, value: Operand) -> Variable:
        return self._flow.act("truth", value, is_idle_for=_is_constant, repeats=True)

    def _place(self, node: ast.expr) -> tuple[Callable[[], Operand], Callable[[Operand], object]]:
        """Evaluates what leads to it, and gives the ways to load and to store."""
        match node:
            case ast.Name(name) if name in self._variables:
                variable = self._variables[name]
                return partial(self._flow.read, variable), partial(self._flow.assign, variable)
            case _:
                kind, parts = self._parts(node)
                return partial(self._flow.act, ("load", kind), *parts), partial(self._flow.act, ("store", kind), *parts)

    def _parts(self, node: ast.expr) -> tuple[object, list[Operand]]:
        match node:
            case ast.Name(name):
                return ("global", self._mangled(name)), []
            case ast.Attribute(owner, name):
                return self._mangled(name), [self._value(owner)]
            case ast.Subscript(owner, key):
                return ast.Subscript, [self._value(owner), self._value(key)]
            case _:
                raise Unsupported

    def _mangled(self, code: str) -> tuple[str, ...]:
        """A name such as `__secret` means something else in each class."""
        return code, *(self._function.classes[-1:] if _PRIVATE_NAME.search(code) else ())

    def _store(self, target: ast.expr, value: Operand) -> None:
        if not isinstance(target, ast.Tuple | ast.List):
            self._place(target)[1](value)
            return
        stars = tuple(isinstance(each, ast.Starred) for each in target.elts)

        def fits(given: Term) -> bool:
            return given.kind == TUPLE and (False,) * len(given.operands) == stars

        items = self._flow.act(("unpack", stars), value, is_idle_for=fits)
        for index, each in enumerate(target.elts):
            self._store(each.value if isinstance(each, ast.Starred) else each, Term(ITEM, (items, Term(index))))

    def _delete(self, targets: Iterable[ast.expr]) -> None:
        for target in targets:
            if isinstance(target, ast.Name) and target.id in self._variables:
                self._flow.act("release", self._value(target))
                self._store(target, UNSET)
            else:
                kind, parts = self._parts(target)
                self._flow.act(("delete", kind), *parts)

    def _value(self, node: ast.expr | None) -> Operand:
        if constant := literal(node or ast.Constant(None)):
            return constant
        match node:
            case ast.Name(name) if name not in self._variables and name in self._module.constants:
                self._module.used.add(name)
                return self._value(self._module.constants[name])
            case ast.Name(name) if name not in self._variables and len(self._mangled(name)) == 1:
                return self._module.fixed.get(name) or self._place(node)[0]()
            case ast.Name() | ast.Attribute() | ast.Subscript():
                return self._place(node)[0]()
            case ast.NamedExpr(target, value):
                self._assign([target], result := self._value(value))
                return result
            case ast.Call():
                return self._call(node, False)
            case ast.Await(ast.Call() as call) if isinstance(self._function.node, ast.AsyncFunctionDef):
                return self._call(call, True)
            case ast.Lambda() | ast.GeneratorExp():
                return self._closure(node)
            case _:
                return self._decision(node)

    def _decision(self, node: ast.expr | None) -> Operand:
        flow = self._flow
        match node:
            case ast.BoolOp(op, [first, *rest]):
                value = self._value(first)
                ways = (lambda: self._value(ast.BoolOp(op, rest) if rest[1:] else rest[0]), lambda: value)
                return flow.choose(self._truth(value), *(ways if isinstance(op, ast.And) else ways[::-1]))
            case ast.UnaryOp(ast.Not(), operand):
                return self._boolean(self._truth(self._value(operand)), False)
            case ast.IfExp(test, yes, no):
                return flow.choose(self._truth(self._value(test)), lambda: self._value(yes), lambda: self._value(no))
            case ast.Compare(left, ops, others):
                return self._compare(self._value(left), list(zip(ops, others, strict=True)))
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                return self._comprehension(node)
            case _:
                return self._operation(node)

    def _boolean(self, condition: Operand, truth: bool) -> Variable:
        return self._flow.choose(condition, lambda: TRUE if truth else FALSE, lambda: FALSE if truth else TRUE)

    def _compare(self, left: Operand, links: Sequence[tuple[ast.cmpop, ast.expr]]) -> Operand:
        op, right = links[0][0], self._value(links[0][1])
        if isinstance(op, ast.Is | ast.IsNot):
            result = self._boolean(Term(IDENTICAL, (left, right)), isinstance(op, ast.Is))
        elif isinstance(op, ast.In | ast.NotIn):
            result = self._boolean(self._flow.act(ast.In, left, right), isinstance(op, ast.In))
        else:
            result = self._flow.act(type(op), left, right)
        if not links[1:]:
            return result
        return self._flow.choose(self._truth(result), lambda: self._compare(right, links[1:]), lambda: result)

    def _operation(self, node: ast.expr | None) -> Operand:
        """One that evaluates all its operands, in their order."""
        act, value = self._flow.act, self._value
        match node:
            case ast.Tuple(items) if not any(isinstance(each, ast.Starred) for each in items):
                return Term(TUPLE, tuple(map(value, items)))
            case ast.Tuple(items) | ast.List(items) | ast.Set(items) | ast.JoinedStr(items):
                return act((type(node), len(items)), *map(value, items))
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                parts = (Term("entry", (value(k), value(v))) if k else act("**", value(v)) for k, v in pairs)
                return act((ast.Dict, len(keys)), *parts)
            case ast.Slice(lower, upper, step):
                return Term(ast.Slice, (value(lower), value(upper), value(step)))
            case ast.BinOp(left, op, right):
                return act(type(op), value(left), value(right))
            case ast.UnaryOp(op, operand):
                return act(type(op), value(operand))
            case ast.FormattedValue(operand, conversion, specification):
                return act(("format", conversion), value(operand), value(specification))
            case ast.Starred(operand) | ast.Yield(operand) | ast.YieldFrom(operand) | ast.Await(operand):
                return self._awaiting(isinstance(node, ast.Await), type(node).__name__, value(operand))
            case _:
                raise Unsupported

    def _comprehension(self, node: Comprehension) -> Operand:
        flow, source = self._flow, self._value(node.generators[0].iter)
        names = {e.id for each in node.generators for e in ast.walk(each.target) if isinstance(e, ast.Name)}
        outer = self._variables, self._in_comprehension
        self._variables = self._variables | {name: flow.variable(UNSET) for name in sorted(names)}
        self._in_comprehension = self._in_comprehension | names
        result, head = flow.act(("comprehension", type(node))), (done := Label())
        for index, each in enumerate(node.generators):
            start_round = self._iterate(each.target, self._value(each.iter) if index else source, bool(each.is_async))
            exhausted, head = head, Label()
            flow.place(head)
            start_round(exhausted)
            for condition in each.ifs:
                flow.jump_if(self._truth(self._value(condition)), head, False)
        flow.act(
            "add", result, *map(self._value, (node.key, node.value) if isinstance(node, ast.DictComp) else [node.elt])
        )
        flow.jump(head)
        flow.place(done)
        self._variables, self._in_comprehension = outer
        return result

    def _closure(self, node: Closure) -> Operand:
        """What it takes from outside must not change while it can run."""
        free, user = free_names(node), self._locals.user_of(node)
        captured = [name for name in free if name in self._variables]
        is_used_up = user in self._module.fixed and user not in self._variables
        is_settled = all(self._locals.is_settled(e, node) and e not in self._in_comprehension for e in captured)
        if (
            not (is_used_up or is_settled)
            or {"super", "__class__"} & {*free}
            or (captured and self._has_private_name())
        ):
            raise Unsupported
        code = self._code_of(node, captured)
        return self._flow.act((code, *captured), *(self._variables[each] for each in captured))

    def _code_of(self, node: Closure, captured: Sequence[str]) -> Hashable:
        """Equal for closures that are written alike, or that have one head and take the same steps."""
        code, known = self._mangled(ast.dump(node)), self._module.closures
        if code[1:] or not isinstance(node, Definition) or not is_plain(node):
            return code
        head = (*head_of(node), ast.dump(node.args), *captured)
        with suppress(Unsupported):
            flow = flow_of(self._module, Function("", node, ()), captured)
            code = next((key for key, other in known[head] if key == code or run_alike(other, flow)), code)
            known[head].append((code, flow))
        return code

    def _has_private_name(self) -> bool:
        return any(_PRIVATE_NAME.search(name) for name in self._variables)

    def _call(self, node: ast.Call, is_awaited: bool) -> Operand:
        if helper := self._helper(node.func):
            return self._inline(helper, node, is_awaited)
        name = node.func.id if isinstance(node.func, ast.Name) and node.func.id not in self._variables else ""
        if name in self._module.functions and (arguments := self._bound(self._module.functions[name], node)):
            result = self._flow.act((name, *sorted(arguments)), *(arguments[each] for each in sorted(arguments)))
        else:
            operands = [self._value(node.func), *map(self._value, node.args)]
            for each in node.keywords:
                operands.append(self._value(each.value) if each.arg else self._flow.act("**", self._value(each.value)))
            if name == "super" and not node.args:
                operands += (Term(self._function.classes), self._value(ast.Name(self._receiver())))
            # A warning names the caller at a fixed depth.
            sees_depth = last_name(node) == "warn" or any(each.arg == "stacklevel" for each in node.keywords)
            shape = len(operands), tuple(each.arg for each in node.keywords), len(self._callers) * sees_depth
            result = self._flow.act(("call", shape), *operands)
        return self._awaiting(True, "Await", result) if is_awaited else result

    def _receiver(self) -> str:
        """The name of `self` or `cls`, if nothing else is assigned to it."""
        node = self._function.node
        name = next((each.arg for each in (*node.args.posonlyargs, *node.args.args)), "")
        is_taken = name in self._locals.assigned | self._in_comprehension
        if not (name and self._function.classes) or is_taken or _kind(node) == "staticmethod":
            raise Unsupported
        return name

    def _helper(self, callee: ast.expr) -> Function | None:
        match callee:
            case ast.Name(name) if name not in self._variables and len(self._mangled(name)) == 1:
                return self._module.helpers.get((name,))
            case ast.Attribute(ast.Name(owner), name) if self._function.classes:
                helper = self._module.helpers.get((*self._function.classes, name))
                return helper if helper and self._can_call(owner, helper) else None
            case _:
                return None

    def _can_call(self, owner: str, method: Function) -> bool:
        if (owner,) == method.classes and owner in self._module.fixed and owner not in self._variables:
            return _kind(method.node) == "staticmethod"
        return owner == self._receiver() and _kind(method.node) in ("staticmethod", _kind(self._function.node))

    def _inline(self, helper: Function, call: ast.Call, is_awaited: bool) -> Operand:
        node, callers = helper.node, (*self._callers, self._function)
        if helper in callers or Locals(node).yields or is_awaited != isinstance(node, ast.AsyncFunctionDef):
            raise Unsupported
        is_bound = helper.classes and _kind(node) != "staticmethod"
        arguments = self._bound(node, call, *[ast.Name(self._receiver())] if is_bound else ())
        if arguments is None or not all(map(is_immutable, defaults_of(node).values())):
            raise Unsupported
        for name, default in defaults_of(node).items():
            arguments.setdefault(name, self._value(default))
        self._module.used.add(node.name)
        return _Frame(self._flow, self._module, helper, callers).run(arguments)

    def _bound(self, function: Definition, call: ast.Call, *first: ast.expr) -> dict[str, Operand] | None:
        """By parameter, without the defaults. None, with nothing evaluated, if that takes more than syntax."""
        taken, given = function.args, [*first, *call.args]
        names = [*(each.arg for each in taken.args[: len(given)]), *(each.arg or "**" for each in call.keywords)]
        given += (each.value for each in call.keywords)
        is_starred = taken.vararg or taken.kwarg or any(isinstance(each, ast.Starred) for each in given)
        fits = {*names, *defaults_of(function)} == {each.arg for each in (*taken.args, *taken.kwonlyargs)}
        if (
            is_starred
            or taken.posonlyargs
            or not fits
            or len({*names}) < len(given)
            or _PRIVATE_NAME.search(str(names))
        ):
            return None
        return dict(zip(names, map(self._value, given), strict=True))


def _is_constant(value: Term) -> bool:
    return isinstance(value.kind, Constant)


def _kind(method: Definition) -> str:
    return next((name for name in map(last_name, method.decorator_list) if name in ("staticmethod", "classmethod")), "")

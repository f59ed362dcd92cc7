"""Puts the old and the new code into one loaded project, so that a switch between them takes a few assignments.

Classes, and every reference to a function, stay as they are. Only the code inside the changed functions is swapped.
"""

from __future__ import annotations
import __future__

import ast
import contextlib
import gc
import re
import types
from typing import Any, Iterable, NamedTuple, Sequence

from .annotations import Eraser, annotations_in, last_name
from .freezing import Freezer
from .hints import Hints
from .instrumenting import Changes, Instrumenter, nested_functions
from .lookalikes import Lookalikes
from .outline import (
    Edit,
    Function,
    Outline,
    defaults_of,
    first_line,
    form,
    has_docstring,
    head_of,
    inside_classes,
    parameters_of,
    statements_in,
)
from .project import Project, is_private, mentions
from .top_level import TopLevel
from .verdicts import NeedsPerson

OLD, NEW = 0, 1
_HELPER_DECORATORS = ("staticmethod", "classmethod", "property", "contextmanager")
_EXCLUDES_OTHERS = re.compile(r"(?i)lock|mutex|semaphore|cond|transaction|atomic")


class Entry(NamedTuple):
    """A changed function that other code may call, and that is therefore called with each input."""

    path: str
    definition: Function
    function: Any
    owner: Any
    """Its class, or its module."""
    inner: list[Any]
    """The definitions that it holds."""

    @property
    def receiver(self) -> str:
        """The name of its `self` or `cls`."""
        node = self.definition.node
        is_bound = self.definition.classes and "staticmethod" not in map(last_name, node.decorator_list)
        return next((each.arg for each in (*node.args.posonlyargs, *node.args.args)), "") if is_bound else ""


class Versions:
    def __init__(self, project: Project, edits: Sequence[Edit], levels: Sequence[TopLevel]) -> None:
        self._project, self._edits = project, edits
        self.entries: list[Entry] = []
        self.functions: list[Any] = []
        self.unanswered = ""
        """Why no agreement would be evidence. The search may still find a difference."""
        self._swaps: list[tuple[Any, tuple[Any, Any]]] = []
        olds = [each.node for edit in edits for each in edit.old_functions]
        news = [each.node for edit in edits for each in edit.new_functions]
        nodes = [node for function in (*olds, *news) for node in ast.walk(function)]
        self.changes = changes = Changes(olds, news)
        self.hints = Hints(nodes, *([n for e in side for n in head_of(e.node)] for side in (changes.old, changes.new)))
        self._check_handlers()
        _check_locks(olds, news)
        lookalikes = [Lookalikes(edit, changes, vars(level.holder(()))) for edit, level in zip(edits, levels)]
        self._instrumenter = Instrumenter(self.changes)
        self.sites = self._instrumenter.sites
        for edit, level in zip(edits, levels):
            self._check_definitions(edit, level)
            self._check_declarations(edit)
        for step in (self._add_definitions, self._add_imports, self._add_constants, self._prepare_swaps):
            for edit, level in zip(edits, levels):
                step(edit, level)
        if not self.unanswered and (swap := next(filter(None, (each.swap() for each in lookalikes)), "")):
            self.unanswered = str(NeedsPerson(swap))

    def use(self, side: int) -> None:
        for function, parts in self._swaps:
            function.__code__, function.__defaults__, function.__kwdefaults__ = parts[side]

    def _check_handlers(self) -> None:
        """No inputs can show that code raises nothing else."""
        sides = [[each.node for each in side] for side in (self.changes.old, self.changes.new)]
        cleanups = [
            sum(len(getattr(e, "items", ())) + bool(getattr(e, "finalbody", ())) for e in side) for side in sides
        ]
        if cleanups[NEW] < cleanups[OLD]:
            self.unanswered = str(NeedsPerson("It removes a `with` or a `finally`, which matters when something fails"))
        counts = [sum(map(_catches_all, side)) for side in sides]
        if counts[0] != counts[1]:
            self.unanswered = str(
                NeedsPerson("It changes which errors are caught, and no inputs can show that no other occurs")
            )

    def _check_definitions(self, edit: Edit, level: TopLevel) -> None:
        for gone in edit.removed:
            texts = {each.path: each.new.text for each in self._edits}
            if not self._is_internal(gone) or self._project.mentioning(gone.node.name, texts):
                raise NeedsPerson(f"It removes `{gone.node.name}`, which other code may use")
        for come in edit.added:
            level.require_unused(come.node.name, come.classes)
            if not all(last_name(each) in _HELPER_DECORATORS for each in come.node.decorator_list):
                raise NeedsPerson(f"The decorator of `{come.node.name}` may do more than calls can show")

    def _check_declarations(self, edit: Edit) -> None:
        for before, after in edit.changed:
            old, new = before.node, after.node
            if form(old.decorator_list) != form(new.decorator_list) or type(old) is not type(new):
                raise NeedsPerson(f"It changes how `{old.name}` is declared")
            if _signature(old) != _signature(new) and not self._is_internal(before):
                raise NeedsPerson(f"It changes the parameters of `{old.name}`, which callers may rely on")
            eraser = Eraser(self._project, edit.path, edit.old, edit.new)
            if _docstring(old) != _docstring(new) and not all(map(eraser.docstring_is_unread, (old, new))):
                raise NeedsPerson("It changes a docstring that the program may read")
            if _types(old) != _types(new):
                parents = next(each.parents for each in edit.old.statements if each.node is old)
                if not eraser.signature_is_unread(old, parents) or not eraser.new_annotations_load():
                    raise NeedsPerson("It changes an annotation that the program may read")

    def _is_internal(self, function: Function) -> bool:
        """Whether only other changed functions call it, so that comparing those says all."""
        name = function.node.name
        if not is_private(name):
            return False
        changed = [(edit.old, each) for edit in self._edits for each in edit.old_functions]
        texts = ["\n".join(outline.lines_of(each.node)) for outline, each in changed]
        own = next(text for text, (_, each) in zip(texts, changed) if each is function)
        inside = sum(mentions(text, name) for text in texts)
        if inside == mentions(own, name):
            return False
        everywhere = self._project.mentioning(name, {each.path: each.old.text for each in self._edits})
        return inside == sum(mentions(text, name) for text in everywhere.values())

    def _add_definitions(self, edit: Edit, level: TopLevel) -> None:
        for come in edit.added:
            self._instrumenter.instrument(come.node, edit.new, True)
            holder, scope = level.holder(come.classes), vars(level.holder(()))
            code = _code_of(come, edit.new, scope["__file__"])
            function: Any = types.FunctionType(
                code, scope, None, None, tuple(types.CellType(holder) for _ in code.co_freevars)
            )
            self.functions.append(function)
            # Decorators and defaults may need the new imports and constants, and are applied after those.
            vars(come.node)["made"] = function
            setattr(holder, _mangled(come), function)

    def _add_imports(self, edit: Edit, level: TopLevel) -> None:
        scope = vars(level.holder(()))
        for node in (each.node for each in edit.come if isinstance(each.node, (ast.Import, ast.ImportFrom))):
            _execute(node, scope, scope)

    def _add_constants(self, edit: Edit, level: TopLevel) -> None:
        scope = vars(level.holder(()))
        for node, parents, _ in level.new_constants:
            holder = level.holder(tuple(each.name for each in parents[1:]))
            own = dict(vars(holder))
            _execute(
                ast.copy_location(ast.Assign([node.target], node.value), node)
                if isinstance(node, ast.AnnAssign) and node.value
                else node,
                scope,
                own,
            )
            for name in own.keys() - vars(holder).keys():
                setattr(holder, name, own[name])

    def _prepare_swaps(self, edit: Edit, level: TopLevel) -> None:
        scope = vars(level.holder(()))
        for come in edit.added:
            holder, function = level.holder(come.classes), vars(come.node)["made"]
            function.__defaults__, function.__kwdefaults__ = _defaults(come.node, scope, holder, {})
            for decorator in reversed(come.node.decorator_list):
                function = _evaluate(decorator, scope, holder)(function)
            setattr(holder, _mangled(come), function)
        for before, after in (*edit.changed, *((each, None) for each in edit.removed)):
            holder = level.holder(before.classes)
            function = _live(before, holder, scope)
            inner = nested_functions(before.node)
            self._instrumenter.instrument(before.node, edit.old, False)
            old = new = _code_of(before, edit.old, scope["__file__"]), function.__defaults__, function.__kwdefaults__
            if after:
                self._instrumenter.instrument(after.node, edit.new, True)
                values = default_values(before.node, *old[1:])
                kept = {(name, form(node)): values[name] for name, node in defaults_of(before.node).items()}
                new = _code_of(after, edit.new, scope["__file__"]), *_defaults(after.node, scope, holder, kept)
                self._check_defaults(before.node, after.node, old, new)
            if not old[0].co_freevars == new[0].co_freevars == function.__code__.co_freevars:
                raise NeedsPerson(f"It changes whether `{before.node.name}` uses `super`")
            self._swaps.append((function, (old, new)))
            self.functions.append(function)
            if after and not self._is_internal(before):
                self.entries.append(Entry(edit.path, before, function, holder, inner))

    def _check_defaults(self, before: Any, after: Any, old: Any, new: Any) -> None:
        """A default has no branch that inputs could cover, so it keeps its value unless new code looks for it."""
        values = [default_values(node, *parts[1:]) for node, parts in ((before, old), (after, new))]
        tested = {getattr(node, "id", "") for each in self.changes.new for node in head_of(each.node)}
        for name in values[OLD].keys() & values[NEW].keys():
            if values[OLD][name] is values[NEW][name] or (values[NEW][name] is None and name in tested):
                continue
            if len({repr(Freezer().freeze(each[name])) for each in values}) > 1:
                self.unanswered = str(NeedsPerson(f"It changes the default of `{name}`"))


def _catches_all(node: Any) -> bool:
    broad = ("Exception", "BaseException")
    if isinstance(node, ast.ExceptHandler):
        return node.type is None or any(last_name(each) in broad for each in getattr(node.type, "elts", [node.type]))
    calls = [each.context_expr for each in getattr(node, "items", ()) if last_name(each.context_expr) == "suppress"]
    return any(last_name(each) in broad for call in calls for each in getattr(call, "args", ()))


def _check_locks(olds: Iterable[Any], news: Iterable[Any]) -> None:
    """Which statements hold a lock shows only to another thread."""
    held: list[dict[Any, set[Any]]] = [{}, {}]
    for side, functions in zip(held, (olds, news)):
        for node, parents, _ in (each for function in functions for each in statements_in(function)):
            items = (item.context_expr for each in parents for item in getattr(each, "items", ()))
            side.setdefault(form(node), set()).update(form(e) for e in items if _EXCLUDES_OTHERS.search(ast.dump(e)))
    locks = [set().union(*side.values()) for side in held]
    if locks[0] != locks[1] or any(held[0][each] != held[1][each] for each in held[0].keys() & held[1].keys()):
        raise NeedsPerson("It changes what runs under a lock, which only other threads can notice")


def _signature(node: Any) -> Any:
    given = node.args
    stars = bool(given.vararg), bool(given.kwarg), len(given.posonlyargs), len(given.args)
    return [each.arg for each in parameters_of(node)], stars, sorted(defaults_of(node))


def _types(node: Any) -> list[Any]:
    return [form(getattr(*held)) for held in annotations_in(node) if getattr(*held)]


def _docstring(node: Any) -> str:
    return node.body[0].value.value if has_docstring(node) else ""


def _mangled(function: Function) -> str:
    name = function.node.name
    is_hidden = function.classes and name.startswith("__") and not name.endswith("__")
    return f"_{function.classes[-1].lstrip('_')}{name}" if is_hidden else name


def _execute(node: Any, scope: dict[str, Any], own: dict[str, Any]) -> None:
    exec(compile(ast.Module([node], []), scope["__file__"], "exec", dont_inherit=True), scope, own)


def _evaluate(node: Any, scope: dict[str, Any], holder: Any) -> Any:
    return eval(compile(ast.Expression(node), scope["__file__"], "eval", dont_inherit=True), scope, dict(vars(holder)))


def default_values(node: Any, positional: Any, named: Any) -> dict[str, Any]:
    """By parameter, from a function's `__defaults__` and `__kwdefaults__`."""
    return {**dict(zip(defaults_of(node), reversed(positional or ()))), **(named or {})}


def _defaults(node: Any, scope: dict[str, Any], holder: Any, kept: dict[Any, Any]) -> tuple[Any, Any]:
    """One that is written as before stays the same object, since it may be a sentinel."""
    values = {
        name: kept[name, form(each)] if (name, form(each)) in kept else _evaluate(each, scope, holder)
        for name, each in defaults_of(node).items()
    }
    named = {each.arg: values.pop(each.arg) for each in node.args.kwonlyargs if each.arg in values}
    return tuple(reversed(values.values())) or None, named or None


def _code_of(function: Function, outline: Outline, file: str) -> types.CodeType:
    node = inside_classes(function.node, function.classes)
    flags = __future__.annotations.compiler_flag * outline.postpones_annotations
    code = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)
    for name in (*function.classes, function.node.name):
        inner = [each for each in code.co_consts if isinstance(each, types.CodeType)]
        generic = [
            c for e in inner if e.co_name.startswith("<generic") for c in e.co_consts if isinstance(c, types.CodeType)
        ]
        code = next(each for each in (*inner, *generic) if each.co_name == name)
    return code


def _live(definition: Function, holder: Any, scope: dict[str, Any]) -> Any:
    """The function that the definition made, beneath whatever its decorators put around it."""

    def is_it(each: Any) -> bool:
        if type(each) is not types.FunctionType or each.__globals__ is not scope:
            return False
        return (each.__code__.co_name, each.__code__.co_firstlineno) == (
            definition.node.name,
            first_line(definition.node),
        )

    found = vars(holder).get(_mangled(definition))
    for each in (found, getattr(found, "__func__", None)) if type(found) in (staticmethod, classmethod) else (found,):
        if is_it(each):
            return each
    # Where another class has taken the name, `self` would be one of that, and would call that one's methods.
    is_twin = type(found) is types.FunctionType and not (
        definition.node.decorator_list or hasattr(found, "__wrapped__")
    )
    if definition.classes and (is_twin or holder.__module__ != scope["__name__"]):
        raise NeedsPerson(f"Once loaded, the module has another `{definition.classes[-1]}.{definition.node.name}`")
    with contextlib.suppress(StopIteration):
        return next(filter(is_it, gc.get_referrers(scope)))
    raise NeedsPerson(f"Once loaded, the module does not keep that definition of `{definition.node.name}`")

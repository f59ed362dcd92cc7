"""Whether an edit to a module only rearranges code, which then takes the same steps as before."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

from .....core.languages.python.keywords import calls_fit, positions_left
from .....core.proof.flow import Flow, Unsupported
from .....core.proof.lockstep import run_alike
from .....core.text.line_diff import shared_ends
from ..inside.annotations import is_plain, last_name
from ..inside.outline import Edit, Function, Outline, Statement
from ..inside.project import Project, is_private
from .lowering import Module, flow_of
from .names import Definition, Locals, fixed_globals, head_of, is_immutable

_SEES_FRAMES = re.compile(
    r"\b(?:locals|globals|vars|dir|eval|exec|query|breakpoint|stack|_getframe|currentframe|\w+_stack)\("
    r"|\b(?:f_locals|f_back|tb_frame|tb_next|__class__(?<!\.__class__))\b|\bdef \w+\["
)
_SEES_LIFETIMES = re.compile(r"Temporary|mkstemp|fileno|[Ww]eak|\bgc\.|getrefcount|ctypes|create_task|ensure_future")
_COMPILES_SOURCE = re.compile(r"(?i)jit|script|compile|function|kernel|vectorize|trace|cfunc|ccall|graph")
_HARMLESS_BASES = ("ABC", "Generic", "Protocol")


def takes_same_steps(project: Project, edit: Edit) -> bool:
    try:
        if not edit.changed or edit.gone:
            return not (edit.changed or edit.added or edit.removed) and _loads_alike(edit)
        before = _module(project, edit, edit.old, edit.removed, ())
        after = replace(_module(project, edit, edit.new, edit.added, edit.come), closures=before.closures)
        for old, new in edit.changed:
            _require_same_head(project, edit, old, new)
            if not run_alike(flow_of(before, old), flow_of(after, new)):
                return False
            _require_defined_in_time(edit.new, new, after.used)
    except Unsupported:
        return False
    return all(len(each.used) == len(each.helpers) + len(each.constants) for each in (before, after))


def _loads_alike(edit: Edit) -> bool:
    """The changed statements of the module itself, taken as a function whose names are all global."""
    if not (edit.gone and edit.come) or ast.get_docstring(edit.old.tree) != ast.get_docstring(edit.new.tree):
        return False
    bodies = edit.old.tree.body, edit.new.tree.body
    head, tail = shared_ends(*([*map(ast.dump, each)] for each in bodies))
    module, flows = Module({}, {}, {}, {}, False, defaultdict(list)), list[Flow]()
    for statements in (each[head : len(each) - tail] for each in bodies):
        nodes = [node for each in statements for node in ast.walk(each)]
        if any(isinstance(each, ast.AnnAssign | ast.Return) for each in nodes):
            return False
        function = cast(ast.FunctionDef, ast.parse("def load(): ...").body[0])
        function.body = statements
        function.body = [ast.Global(sorted(Locals(function).assigned)), *statements]
        flows.append(flow_of(module, Function("", function, ())))
    return run_alike(*flows)


def _require_same_head(project: Project, edit: Edit, old: Function, new: Function) -> None:
    """Only which parameters are keyword-only may change, and only if all its calls still fit."""
    name, heads = old.node.name, [head_of(each.node) for each in (old, new)]
    if heads[0] != heads[1] or any(_COMPILES_SOURCE.search(last_name(each)) for each in old.node.decorator_list):
        raise Unsupported
    if ast.dump(old.node.args) == ast.dump(new.node.args):
        return
    positions = positions_left(edit.old.source, edit.new.source, name)
    if old.classes or positions is None or not is_private(name) or name not in fixed_globals(edit.new):
        raise Unsupported
    texts = project.mentioning(name, {edit.path: edit.new.text}).values()
    if not all(calls_fit(text.encode(), name, positions) for text in texts):
        raise Unsupported


def _module(
    project: Project,
    edit: Edit,
    side: Outline,
    helpers: Sequence[Function],
    rest: Sequence[Statement],
) -> Module:
    changed = [pair[side is edit.new] for pair in edit.changed]
    code = "\n".join(line for each in (*changed, *helpers) for line in side.lines_of(each.node))
    if _SEES_FRAMES.search(code) or _SEES_LIFETIMES.search(code):
        raise Unsupported
    constants = dict(map(_constant, rest))
    names = [*constants, *(each.node.name for each in helpers)]
    other = {edit.path: (edit.old if side is edit.new else edit.new).text}
    if len({*names}) < len(rest) + len(helpers) or any(_may_be_noticed(project, name, other) for name in names):
        raise Unsupported
    if not all(_is_plain_helper(side, each) for each in helpers) or _is_rebound([*changed, *helpers], names):
        raise Unsupported
    if side is edit.old and not all(map(is_private, names)):
        raise Unsupported
    return Module(
        fixed := fixed_globals(side),
        {(*each.classes, each.node.name): each for each in helpers},
        constants,
        {e.name: e for e in side.tree.body if isinstance(e, Definition) and not e.decorator_list and e.name in fixed},
        not project.matching("__cause__|__suppress_context__", {edit.path: side.text}),
        defaultdict(list),
    )


def _constant(statement: Statement) -> tuple[str, ast.expr]:
    match statement.node:
        case ast.Assign([ast.Name(name)], value) if len(statement.parents) == 1 and is_immutable(value):
            return name, value
        case _:
            raise Unsupported


def _is_rebound(functions: Iterable[Function], names: list[str]) -> bool:
    nodes = (node for each in functions for node in ast.walk(each.node))
    return any({*node.names} & {*names} for node in nodes if isinstance(node, ast.Global))


def _may_be_noticed(project: Project, name: str, other: dict[str, str]) -> bool:
    """By code that knows the name, that builds it from a prefix, or that collects such names."""
    prefixes = "|".join(re.escape(name[: each.end()]) for each in re.finditer(r"(?<=[^\W_])_", name))
    is_built = prefixes and project.matching(rf"""["'](?:{prefixes})["'%{{]""", other)
    is_special = name.endswith("_") or hasattr(builtins, name) or re.match(r"(?i)test|pytest|set_?up|tear_?down", name)
    return bool(is_built or is_special or project.mentioning(name, other))


def _is_plain_helper(side: Outline, helper: Function) -> bool:
    holders = next(each.parents[1:] for each in side.statements if each.node is helper.node)
    allowed = ("", "staticmethod", "classmethod") if helper.classes else ("",)
    if " ".join(map(ast.unparse, helper.node.decorator_list)) not in allowed or len(holders) != len(helper.classes):
        return False
    if not holders:
        return True
    # It could replace a method of a library's class.
    bases = [ast.unparse(each) for each in holders[-1].bases]
    return is_private(helper.node.name) and is_plain(holders[-1]) and _are_known(side, bases, 8)


def _are_known(side: Outline, bases: Iterable[str], depth: int) -> bool:
    """Whether the module or the builtins define these classes, and all theirs."""
    classes = {each.name: each for each in side.tree.body if isinstance(each, ast.ClassDef)}
    for name in (re.sub(r"^(?:abc|typing)\.|\[.*", "", each) for each in bases):
        if name in classes and name in fixed_globals(side) and depth and is_plain(classes[name]):
            if not _are_known(side, map(ast.unparse, classes[name].bases), depth - 1):
                return False
        elif name not in _HARMLESS_BASES and not (name in vars(builtins) and name in fixed_globals(side)):
            return False
    return True


def _require_defined_in_time(side: Outline, function: Function, used: set[str]) -> None:
    """Nothing that runs as the module loads may stand between a function and a later helper or constant of it."""
    body = side.tree.body
    start = next(index for index, each in enumerate(body) if (each.end_lineno or 0) >= function.node.lineno)
    end = max((index for index, each in enumerate(body) if _defined(each) in used), default=0)
    if not all(_runs_nothing(each) for each in body[start : end + 1] if start < end):
        raise Unsupported


def _defined(node: ast.stmt) -> str:
    return getattr(node.targets[0], "id", "") if isinstance(node, ast.Assign) else getattr(node, "name", "")


def _runs_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return is_plain(node) and not any(isinstance(each, ast.Call) for each in ast.walk(node.args))
        case ast.ClassDef():
            return is_plain(node) and all(map(_runs_nothing, node.body))
        case ast.Assign(_, value) | ast.Expr(value):
            return is_immutable(value)
        case _:
            return isinstance(node, ast.Pass)

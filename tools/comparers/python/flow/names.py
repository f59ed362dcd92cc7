"""What the names in a Python function and in its module stand for."""

import ast
import builtins
import re
import symtable
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from .....core.proof.flow import Constant, Term, Unsupported
from ..inside.outline import Outline, parameters_of
from ..inside.top_level import bound_by

Definition = ast.FunctionDef | ast.AsyncFunctionDef
Closure = Definition | ast.Lambda | ast.GeneratorExp | ast.ClassDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp

_NEVER_REBOUND = (ast.Import, ast.ImportFrom, ast.ClassDef)
_USE_UP_A_GENERATOR = frozenset(
    {"all", "any", "dict", "frozenset", "list", "max", "min", "set", "sorted", "sum", "tuple"}
)
_CALL_A_KEY = frozenset({"max", "min", "sorted"})


def literal(node: ast.expr) -> Term | None:
    match node:
        case ast.Constant(value):
            return Term(Constant(repr(value), bool(value), value is None or isinstance(value, bool)))
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value) | float(value))):
            return literal(ast.Constant(-value))
        case _:
            return None


def is_immutable(node: ast.expr) -> bool:
    return all(map(is_immutable, node.elts)) if isinstance(node, ast.Tuple) else bool(literal(node))


def head_of(node: Definition) -> tuple[object, ...]:
    """What others can see of a function, apart from its parameters."""
    parts = [*node.decorator_list, *getattr(node, "type_params", ()), *filter(None, [node.returns])]
    return type(node), node.name, ast.get_docstring(node, clean=False), *map(ast.dump, parts)


@lru_cache(maxsize=2)
def fixed_globals(outline: Outline) -> dict[str, Term]:
    """The builtins, imports and definitions whose names mean the same whenever a function reads them."""
    statements = [each for each in outline.statements if not any(isinstance(e, ast.ClassDef) for e in each.parents)]
    # A long module's outline lacks most of its functions.
    functions = re.findall(r"(?m)^(?:async +)?def +(\w+)", outline.text)
    others = [each.node for each in statements if not (isinstance(each.node, Definition) and each.parents[1:] == ())]
    counts = Counter([*functions, *(name for node in others for name in bound_by(node))])
    plain = {*functions, *(n for node in outline.tree.body if isinstance(node, _NEVER_REBOUND) for n in bound_by(node))}
    found = {name: Term(("global", name)) for name in plain if counts[name] == 1}
    for name, value in vars(builtins).items() if "*" not in counts else ():
        if name not in counts and not name.startswith("_"):
            is_type = isinstance(value, type) and not issubclass(value, BaseException)
            found[name] = Term(Constant(name, True, True) if is_type else ("global", name))
    rebound = outline.declared_global
    return {name: term for name, term in found.items() if name not in rebound}


def own_nodes(holder: ast.AST) -> Iterator[ast.AST]:
    """Without the insides of closures, and without the targets of comprehensions."""
    children = holder.body if isinstance(holder, Definition) else ast.iter_child_nodes(holder)
    for child in children:
        if not (isinstance(holder, ast.comprehension) and child is holder.target):
            yield child
            if not isinstance(child, Closure):
                yield from own_nodes(child)


class Locals:
    def __init__(self, function: Definition) -> None:
        self._nodes = nodes = list(own_nodes(function))
        self._bindings = [(name, node) for node in nodes for name in _bound(node)]
        self.declared_global = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        self.parameters = [each.arg for each in parameters_of(function)]
        self.assigned = {name for name, _ in self._bindings} - self.declared_global
        self.read = {e.id for e in ast.walk(function) if isinstance(e, ast.Name) and isinstance(e.ctx, ast.Load)}
        self.yields = any(isinstance(each, ast.Yield | ast.YieldFrom) for each in nodes)

    def is_settled(self, name: str, closure: Closure) -> bool:
        """Whether the variable gets no other value once the closure is made."""
        loops = [e for e in self._nodes if isinstance(e, ast.For | ast.AsyncFor | ast.While) and _holds(e, closure)]
        statements = [e for e in self._nodes if isinstance(e, ast.stmt) and _holds(e, closure)]
        first = (loops or statements[-1:])[0]
        others = (node for bound, node in self._bindings if bound == name and (node is not closure or loops))
        return all(_end(node) <= (first.lineno, first.col_offset) for node in others)

    def is_only_caught(self, name: str) -> bool:
        return all(isinstance(node, ast.ExceptHandler) for bound, node in self._bindings if bound == name)

    def user_of(self, closure: Closure) -> str:
        """The builtin that is done with the closure once it returns, if there is one."""
        for call in (each for each in self._nodes if isinstance(each, ast.Call)):
            match call:
                case ast.Call(ast.Name(name), [first, *_]) if first is closure and name in _USE_UP_A_GENERATOR:
                    return name * isinstance(closure, ast.GeneratorExp)
                case ast.Call(ast.Attribute(ast.Constant(str()), "join"), [first]) if first is closure:
                    return "str"
                case ast.Call(ast.Name(name), _, keywords) if name in _CALL_A_KEY:
                    if any(each.arg == "key" and each.value is closure for each in keywords):
                        return name
                case _:
                    pass
        return ""


def _bound(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.ExceptHandler(_, str(name)):
            return [name]
        case ast.Import() | ast.ImportFrom() | ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return bound_by(node)
        case _:
            return []


def _end(node: ast.AST) -> tuple[int, int]:
    return vars(node)["end_lineno"], vars(node)["end_col_offset"]


def _holds(outer: ast.stmt, inner: Closure) -> bool:
    return (outer.lineno, outer.col_offset) <= (inner.lineno, inner.col_offset) and _end(inner) <= _end(outer)


def free_names(closure: Closure) -> list[str]:
    """Those that it takes from outside."""
    if any(isinstance(each, ast.NamedExpr | ast.Nonlocal | ast.Global) for each in ast.walk(closure)):
        raise Unsupported
    tables, names = [symtable.symtable(ast.unparse(closure), "<closure>", "exec")], set[str]()
    for table in tables:
        tables += table.get_children()
        # A class may read a name from outside before it binds its own.
        is_open = table is tables[0] or isinstance(table, symtable.Class)
        names |= {e.get_name() for e in table.get_symbols() if e.is_referenced() and (is_open or e.is_global())}
    return sorted(names)

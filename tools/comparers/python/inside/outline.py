"""Splits a module into its functions and its other statements, and finds what an edit changed."""

from __future__ import annotations

import ast
import collections
import difflib
import importlib.util
import re
from typing import Any, Iterator, NamedTuple, Sequence

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_UNSEEN = ("ctx", "type_comment", "kind")


class Function(NamedTuple):
    key: str
    """Its dotted name, and which of the definitions of that name it is."""
    node: Any
    classes: tuple[str, ...]


class Statement(NamedTuple):
    """A simple statement, or the head of a compound one."""

    node: Any
    parents: tuple[Any, ...]
    block: str


def blocks_of(node: Any) -> Iterator[tuple[str, list[Any]]]:
    for name in _BLOCKS:
        if isinstance(block := getattr(node, name, None), list):
            yield name, block


def statements_in(node: Any, parents: tuple[Any, ...] = (), functions: bool = True) -> Iterator[Statement]:
    for name, block in blocks_of(node):
        for each in block:
            yield Statement(each, (*parents, node), name)
            if functions or not isinstance(each, FUNCTIONS):
                yield from statements_in(each, (*parents, node), functions)


def head_of(statement: Any) -> Iterator[Any]:
    """Its nodes, apart from the statements that it holds."""
    inner = {id(each) for _, block in blocks_of(statement) for each in block}
    return (each for child in ast.iter_child_nodes(statement) if id(child) not in inner for each in ast.walk(child))


def form(node: Any) -> Any:
    """Equal for equal code, wherever it stands. Of a compound statement, only the head counts."""
    if isinstance(node, list):
        return tuple(map(form, node))
    if not isinstance(node, ast.AST):
        return repr(node)
    known: Any = vars(node)
    if "form" not in known:
        skipped = _UNSEEN if isinstance(node, ast.expr) else (*_UNSEEN, *_BLOCKS)
        known["form"] = (type(node).__name__, *(form(v) for k, v in ast.iter_fields(node) if k not in skipped))
    return known["form"]


def has_docstring(node: Any) -> bool:
    first = node.body[0] if isinstance(node, (ast.Module, ast.ClassDef, *FUNCTIONS)) and node.body else None
    return isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant) and isinstance(first.value.value, str)


def parameters_of(function: Any) -> list[ast.arg]:
    given = function.args
    return [each for each in (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg) if each]


def defaults_of(function: Any) -> dict[str, ast.expr]:
    given = function.args
    positional = zip(reversed([*given.posonlyargs, *given.args]), reversed(given.defaults))
    return {each.arg: value for each, value in (*positional, *zip(given.kwonlyargs, given.kw_defaults)) if value}


def differing(old: Sequence[Any], new: Sequence[Any]) -> tuple[list[int], list[int]]:
    """The places in each that the other lacks."""
    blocks = difflib.SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    kept = [{block[side] + step for block in blocks for step in range(block.size)} for side in (0, 1)]
    return [i for i in range(len(old)) if i not in kept[0]], [i for i in range(len(new)) if i not in kept[1]]


class Outline:
    def __init__(self, source: bytes, parsed: bytes = b"") -> None:
        """What is `parsed` may lack some functions of the source, but has the same lines."""
        self.source = source
        self.text = importlib.util.decode_source(source)
        self.lines = self.text.split("\n")
        self.tree = ast.parse(parsed or source)
        futures = (each for each in self.tree.body if isinstance(each, ast.ImportFrom) and each.module == "__future__")
        self.postpones_annotations = any(name.name == "annotations" for each in futures for name in each.names)
        self.functions: dict[str, Function] = {}
        self.statements = list(statements_in(self.tree, functions=False))
        self.keys: dict[int, str] = {}
        counts: dict[str, int] = collections.Counter()
        for node, parents, _ in self.statements:
            if isinstance(node, FUNCTIONS):
                classes = tuple(each.name for each in parents if isinstance(each, ast.ClassDef))
                name = ".".join((*classes, node.name))
                counts[name] += 1
                self.keys[id(node)] = key = f"{name}:{counts[name]}"
                self.functions[key] = Function(key, node, classes)

    @property
    def declared_global(self) -> set[str]:
        """From the text, since the tree of a long module lacks most of its functions."""
        return {*re.findall(r"\w+", " ".join(re.findall(r"\bglobal\b(?:.*\\\n)*.*", self.text)))}

    def lines_of(self, node: Any) -> list[str]:
        return self.lines[first_line(node) - 1 : node.end_lineno]

    def quote(self, node: Any) -> str:
        line = self.lines[node.lineno - 1].encode()
        text = line[node.col_offset : node.end_col_offset if node.end_lineno == node.lineno else None].decode()
        return text if len(text) <= 60 else text[:57] + "..."


def inside_classes(node: Any, classes: Sequence[str]) -> Any:
    """For the sake of `super()` and of private names."""
    for name in reversed(classes):
        shell: Any = ast.parse(f"class {name}: pass").body[0]
        shell.body, node = [node], shell
    return node


def first_line(node: Any) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


class Edit:
    """What differs between two versions of a module."""

    def __init__(self, path: str, old: Outline, new: Outline) -> None:
        self.path, self.old, self.new = path, old, new
        self.added = [each for key, each in new.functions.items() if key not in old.functions]
        self.removed = [each for key, each in old.functions.items() if key not in new.functions]
        both = [(each, new.functions[key]) for key, each in old.functions.items() if key in new.functions]
        self.changed = [
            (before, after)
            for before, after in both
            if old.lines_of(before.node) != new.lines_of(after.node) and ast.dump(before.node) != ast.dump(after.node)
        ]
        alone = {id(each.node) for each in (*self.added, *self.removed)}
        rests = [[each for each in side.statements if id(each.node) not in alone] for side in (old, new)]
        gone, come = differing(*([_placed(side, each) for each in rest] for side, rest in zip((old, new), rests)))
        self.gone, self.come = [rests[0][index] for index in gone], [rests[1][index] for index in come]
        """The statements outside functions that only one version has."""

    @property
    def old_functions(self) -> list[Function]:
        """Those that it changes or removes."""
        return [*(before for before, _ in self.changed), *self.removed]

    @property
    def new_functions(self) -> list[Function]:
        """Those that it changes or adds."""
        return [*(after for _, after in self.changed), *self.added]


def _placed(outline: Outline, statement: Statement) -> Any:
    node = statement.node
    if isinstance(node, FUNCTIONS):
        own = outline.keys[id(node)]
    else:  # Comparing text spares a walk through every table of constants.
        is_long = isinstance(node, ast.Assign) and (node.end_lineno or 0) > node.lineno + 3
        own = tuple(outline.lines_of(node)) if is_long else form(node)
    return own, statement.block, tuple(form(each) for each in statement.parents[1:])

"""Takes out the annotations and docstrings that nothing reads, so that an edit to them alone shows as no edit."""

from __future__ import annotations

import ast
import builtins
import re
import sys
from typing import Any, Iterator

from .outline import FUNCTIONS, Outline, form, has_docstring, parameters_of, statements_in
from .project import Project, is_private

TYPING_MODULES = ("typing", "collections.abc", "__future__")
_FRAMEWORKS = (
    "pydantic|fastapi|typer|beartype|typeguard|injector|dependency_injector|dishka|punq|lagom|litestar|ninja|strawberry"
    "|sqlmodel|sqlalchemy|msgspec|cattrs?|dacite|marshmallow_dataclass|dataclasses_json|mashumaro|serde|omegaconf|hydra"
    "|tyro|fire|defopt|cyclopts|jsonargparse|simple_parsing|langchain\\w*|langgraph|mcp|fastmcp|openai|anthropic"
    "|hypothesis|numba|torch|cython|multipledispatch|plum|discord|dagster|prefect|temporalio|pandera|drf_spectacular"
)
_IMPORTS = r"(?m)^[ \t]*(?:from|import) +(?:{})\b"
_READS_ANNOTATIONS = (
    r"get_type_hints|__annotations__|get_annotations|\.annotation\b|return_annotation|\bfields\(|singledispatch",
    _IMPORTS.format(_FRAMEWORKS),
)
_READS_DOCSTRINGS = (r"__doc__|getdoc\b", _IMPORTS.format(_FRAMEWORKS + r"|cmd2?|docopt|[\w.]*(?:ply|yacc|lex)"))
_PLAIN_DECORATORS = re.compile(
    r"staticmethod|classmethod|(?:cached_)?property|setter|getter|deleter|abstractmethod|overload|override|final"
    r"|(?:lru_)?cache|(?:async)?contextmanager|wraps|total_ordering|dataclass|fixture|parametrize|skip\w*"
)
_PLAIN_BASES = ("object", "NamedTuple", "TypedDict", "Protocol", "Generic", "ABC", "Exception")
_MAKES_A_FIELD = re.compile(r"ClassVar|InitVar|KW_ONLY|Required|Final|ReadOnly")


def last_name(node: Any) -> str:
    while isinstance(node, (ast.Call, ast.Subscript)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "attr", None) or getattr(node, "id", "")


def is_plain(definition: Any) -> bool:
    """No decorator or metaclass gets to look at it."""
    decorators = (_PLAIN_DECORATORS.fullmatch(last_name(each)) for each in definition.decorator_list)
    return all(decorators) and not getattr(definition, "keywords", None)


def annotations_in(node: Any) -> Iterator[tuple[Any, str]]:
    """Of one statement: each holder, with its field."""
    if isinstance(node, FUNCTIONS):
        yield from ((each, "annotation") for each in parameters_of(node))
        yield node, "returns"
    elif isinstance(node, ast.AnnAssign):
        yield node, "annotation"


class Eraser:
    def __init__(self, project: Project, path: str, old: Outline, new: Outline) -> None:
        self._project, self._own = project, {path: old.text}
        self._old, self._new = old, new

    def _is_read(self, patterns: tuple[str, ...]) -> bool:
        return any(self._project.matching(each, self._own) for each in patterns)

    def signature_is_unread(self, node: Any, parents: tuple[Any, ...]) -> bool:
        if not all(is_plain(each) for each in (*parents, node) if isinstance(each, (ast.ClassDef, *FUNCTIONS))):
            return False
        if not self._is_read(_READS_ANNOTATIONS):
            return True
        texts = self._project.mentioning(node.name, self._own).values() if is_private(node.name) else None
        return texts is not None and not any(re.search(rf"\b{node.name}\b(?!\()", text) for text in texts)

    def new_annotations_load(self) -> bool:
        """Whether those that Python evaluates raise nothing. The project's own types are played by an empty class."""
        if self._new.postpones_annotations:
            return True
        earlier = () if self._old.postpones_annotations else statements_in(self._old.tree)
        known = {(_name(e.node), form(getattr(*held))) for e in earlier for held in annotations_in(e.node)}
        for node, parents, _ in statements_in(self._new.tree):
            if isinstance(node, ast.AnnAssign) and any(isinstance(each, FUNCTIONS) for each in parents):
                continue
            for annotation in filter(None, (getattr(*held) for held in annotations_in(node))):
                if (_name(node), form(annotation)) not in known and not self._loads(annotation, parents):
                    return False
        return True

    def _loads(self, annotation: Any, parents: tuple[Any, ...]) -> bool:
        if any(isinstance(each, (ast.Call, ast.NamedExpr, ast.Lambda)) for each in ast.walk(annotation)):
            return False
        wanted = {each.id for each in ast.walk(annotation) if isinstance(each, ast.Name)}
        scope: dict[str, Any] = {"__builtins__": builtins}
        try:
            for node in self._new.tree.body:
                if (node.end_lineno or 0) < annotation.lineno:
                    _bind(node, wanted, scope)
            for holder in (each for each in parents if isinstance(each, ast.ClassDef)):
                scope.update(dict.fromkeys(wanted & {_name(each) for each in holder.body}))  # Such as a method `list`.
            eval(compile(ast.Expression(annotation), "<annotation>", "eval"), scope)
        except Exception:
            return False
        return True

    def erase(self, tree: Any, docstrings: bool) -> None:
        for node, parents, block in list(statements_in(tree)):
            if isinstance(node, FUNCTIONS) and self.signature_is_unread(node, parents):
                for holder, field in annotations_in(node):
                    setattr(holder, field, None)
            elif isinstance(node, ast.AnnAssign):
                self._erase_variable(node, parents, getattr(parents[-1], block))
        for node in [tree, *(each.node for each in statements_in(tree))] if docstrings else ():
            if has_docstring(node) and self.docstring_is_unread(node):
                node.body[0] = ast.Pass()

    def docstring_is_unread(self, node: Any) -> bool:
        is_doctest = has_docstring(node) and ">>>" in node.body[0].value.value
        is_handed_on = not isinstance(node, ast.Module) and not is_plain(node)
        return not (is_doctest or is_handed_on or self._is_read(_READS_DOCSTRINGS))

    def _erase_variable(self, node: Any, parents: tuple[Any, ...], block: list[Any]) -> None:
        scope = next(each for each in reversed(parents) if isinstance(each, (ast.Module, ast.ClassDef, *FUNCTIONS)))
        if not isinstance(scope, FUNCTIONS) and self._is_read(_READS_ANNOTATIONS):
            return
        if isinstance(scope, ast.ClassDef) and (scope.bases or scope.decorator_list or scope.keywords):
            # Here an annotation may declare a field, whatever type it names.
            if is_plain(scope) and all(last_name(each) in _PLAIN_BASES for each in scope.bases):
                node.annotation = ast.Constant(" ".join(_MAKES_A_FIELD.findall(ast.dump(node.annotation))))
        elif node.value:
            block[block.index(node)] = ast.Assign([node.target], node.value)
        else:
            node.annotation = ast.Constant("")


def _name(node: Any) -> str:
    targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
    return getattr(node, "name", None) or getattr(targets[0], "id", "")


class _AnyType(type):
    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return cls

    def __getitem__(cls, _: object) -> Any:
        return cls


def _bind(node: Any, wanted: set[str], scope: dict[str, Any]) -> None:
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        for alias in node.names:
            if (name := alias.asname or alias.name.partition(".")[0]) in wanted:
                module = getattr(node, "module", alias.name) or ""
                if not getattr(node, "level", 0) and module in getattr(sys, "stdlib_module_names", TYPING_MODULES):
                    single = ast.ImportFrom(module, [alias], 0) if hasattr(node, "level") else ast.Import([alias])
                    exec(compile(ast.fix_missing_locations(ast.Module([single], [])), "<import>", "exec"), scope)
                elif module in TYPING_MODULES and not getattr(node, "level", 0):
                    scope[name] = getattr(__import__(module, fromlist=["_"]), alias.name)
                else:
                    scope[name] = _AnyType(name, (), {})
    elif (name := _name(node)) in wanted:
        value = getattr(node, "value", None)
        is_type = isinstance(node, ast.ClassDef) or (value and not isinstance(value, ast.Constant))
        is_generic = not isinstance(node, ast.ClassDef) or node.bases or getattr(node, "type_params", None)
        scope[name] = (_AnyType if is_generic else type)(name, (), {}) if is_type else None

"""The oldest Python that a project declares, and the Python that code needs."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ..grammar import items, words
from ..parts import Need, Releases, Version, version
from ..project import Project
from ..source import Source, outward

_DECLARED = re.compile(
    rb"""(?m)^(?:[^#\n]*(?:requires-python|python[_-]requires)|python)["']?\s*[=:]\s*["']?([<>=~^!\d][^"'#\n]*)"""
)
_LOWER_BOUND = re.compile(rb"(?:^|[>~^]=?|==) *(\d+(?:\.\d+)?)")
_CLASSIFIER = re.compile(rb"Programming Language :: Python :: (\d\.\d+)")
_SYNTAX = {
    "named_expression": Need((3, 8), "`:=`"),
    "positional_separator": Need((3, 8), "positional-only parameters"),
    "match_statement": Need((3, 10), "`match`"),
    "type_alias_statement": Need((3, 12), "a `type` statement"),
}
# By the kind of node, what its text starts with.
_FORMS = {
    "class_definition": (
        (r"class \w+ ?(?:\(\))?:", "3.0", "a class with no base"),
        (r"class \w+\[", "3.12", "type parameters"),
    ),
    "function_definition": ((r"(?:async )?def \w+\[", "3.12", "type parameters"),),
    "raise_statement": ((r".* from \w+$", "3.0", "`raise ... from`"),),
    "yield": (("yield from", "3.3", "`yield from`"),),
    "string_start": (("(?i)r?f", "3.6", "an f-string"),),
    "future_import_statement": ((r".*\bannotations", "3.7", "postponed annotations"),),
    "decorator": ((r"@(?:functools\.)?lru_cache$", "3.8", "`lru_cache` with no brackets"),),
    "with_clause": ((r"\(.* as .*\)$", "3.9", "brackets round `with` items"),),
    "except_clause": (
        (r"except ?\*", "3.11", "`except*`"),
        (r"except [\w.]+, [\w., ]+:", "3.14", "`except` with no brackets"),
        (r"except[^:]*(?<![\w.])TimeoutError", "3.11", "`TimeoutError` to catch every timeout"),
    ),
    "call": (
        (r"super\(\)$", "3.0", "`super()`"),
        (r"zip\(.*\bstrict=\w+,? ?\)$", "3.10", "`zip(strict=...)`"),
        (r"is(?:instance|subclass)\(.*, [\w.]+ \| ", "3.10", "`X | Y` as a class"),
    ),
}
_LIBRARY = {
    name: version(release)
    for release, names in {
        "3.8": "functools.cached_property math.prod shlex.join typing.Final typing.Literal typing.Protocol"
        " typing.TypedDict typing.final",
        "3.9": "functools.cache typing.Annotated zoneinfo graphlib .removeprefix .removesuffix .is_relative_to",
        "3.10": "itertools.pairwise typing.Concatenate typing.ParamSpec typing.TypeAlias typing.TypeGuard"
        " types.NoneType .bit_count",
        "3.11": "contextlib.chdir datetime.UTC enum.StrEnum tomllib typing.LiteralString typing.Never"
        " typing.NotRequired typing.Required typing.Self typing.Unpack typing.assert_never .add_note",
        "3.12": "collections.abc.Buffer itertools.batched typing.override",
        "3.13": "typing.ReadOnly typing.TypeIs warnings.deprecated",
    }.items()
    for name in names.split()
}
_GENERIC_SINCE_39 = re.compile(
    r"(?:list|dict|set|frozenset|tuple|type)$|(?:collections|contextlib|re)\.(?!abc$)[\w.]+$"
)
# A variable may be called `list` too.
_HOLDS_TYPES = re.compile(r"\[(?:[A-Z]|(?:int|str|bytes|float|bool|list|dict|set|tuple)\b)")
_VERSION_TEST = re.compile(r"version_info\S* ?[<>]=? ?\((\d+), ?(\d+)")
_IMPORTS = words("import_statement import_from_statement")


class PythonReleases(Releases):
    name = "Python"

    def oldest(self, project: Project, path: str) -> tuple[Version, str] | None:
        for file in project.nearest(path, "pyproject.toml", "setup.cfg", "setup.py"):
            declared = _DECLARED.search(body := project.read(file))
            if bounds := _LOWER_BOUND.findall(declared[1]) if declared else _CLASSIFIER.findall(body):
                return min(version(each.decode()) for each in bounds), file
        return None

    def needs(self, project: Project, path: str, source: Source, nodes: Sequence[Node]) -> Iterator[Need]:
        if path.endswith(".pyi"):
            return
        imported = {
            name.rpartition(" ")[2]: dotted
            for statement in source.root.named_children
            for name, dotted in _imported(source, statement)
        }
        for node in nodes:
            found = list(_needs(source, node, imported))
            if found and (node.type in _SYNTAX or node.type in _FORMS or _is_evaluated(source, node)):
                yield from found

    def tested(self, source: Source, nodes: Sequence[Node]) -> Iterator[Version]:
        tests = (_VERSION_TEST.search(source.flat(node)) for node in nodes if node.type == "comparison_operator")
        return ((int(found[1]), int(found[2])) for found in tests if found)


def _imported(source: Source, statement: Node) -> Iterator[tuple[str, str]]:
    if statement.type in _IMPORTS:
        origin = source.field(statement, "module_name")
        for name in map(source.flat, statement.children_by_field_name("name")):
            yield name, f"{origin}." * bool(origin) + name.partition(" ")[0]


def _needs(source: Source, node: Node, imported: dict[str, str]) -> Iterator[Need]:
    def dotted(name: Node) -> str:
        first, dot, rest = source.flat(name).partition(".")
        return imported.get(first, first) + dot + rest

    kind, names = node.type, list[str]()
    if kind in _SYNTAX:
        yield _SYNTAX[kind]
    elif kind in _FORMS and node.is_named:
        head = " ".join(source.body[node.start_byte : node.end_byte][:400].decode(errors="replace").split())
        yield from (Need(version(since), what) for form, since, what in _FORMS[kind] if re.match(form, head))
    elif kind in ("generic_type", "subscript") and _GENERIC_SINCE_39.match(name := dotted(node.children[0])):
        is_type = kind == "generic_type" or "." in name or _HOLDS_TYPES.search(source.text(node))
        yield from [Need((3, 9), f"`{name}[...]`")] if is_type else ()
    elif kind in ("union_type", "binary_operator") and node.children[1].type == "|":
        is_type = any(each.type == "type" for each in outward(node)) or any(n.type == "none" for n in items(node))
        yield from [Need((3, 10), "`X | Y` as a type")] if is_type else ()
    elif kind == "string" and (quote := source.text(node.children[-1])):
        holes = (source.text(child) for child in node.children if child.type == "interpolation")
        yield from (Need((3, 12), "a quote or backslash in an f-string") for t in holes if quote in t or "\\" in t)
    elif kind == "attribute":
        names = [dotted(node), "." + source.field(node, "attribute")]
    elif not any(each.type == "try_statement" for each in outward(node if kind in _IMPORTS else None)):
        names = [name for _, name in _imported(source, node)]
    yield from (Need(_LIBRARY[name], f"`{name.lstrip('.')}`") for name in names if name in _LIBRARY)


def _is_evaluated(source: Source, node: Node) -> bool:
    holders = list(outward(node))
    conditions = (source.field(each, "condition") for each in holders if each.type == "if_statement")
    if any(each.endswith("TYPE_CHECKING") or "version_info" in each for each in conditions):
        return False
    annotated = next((each.parent for each in reversed(holders) if each.type == "type"), None)
    if annotated is None or node.type == "string":
        return True
    scope = next((each.type for each in outward(annotated) if each.type.endswith("_definition")), "")
    is_local = annotated.type == "assignment" and scope == "function_definition"
    return not is_local and not re.search(rb"(?m)^from __future__ import .*\bannotations", source.body)

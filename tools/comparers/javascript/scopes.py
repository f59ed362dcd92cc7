"""Finds the declaration that each name in a JavaScript file refers to."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from ....core.languages.grammar import items
from ....core.languages.source import descendants, outward
from .syntax import CLASSES, FUNCTIONS, LOOPS, bare, holds, part, text

_NAMES = frozenset({"identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"})
_BLOCKS = frozenset({"program", "statement_block", "switch_body", "for_statement", "for_in_statement"})
_PATTERNS = frozenset({"object_pattern", "array_pattern", "rest_pattern", "formal_parameters"})
_ASSIGNMENTS = frozenset({"assignment_expression", "augmented_assignment_expression", "for_in_statement"})


@dataclass(eq=False)
class Binding:
    name: str
    kind: str
    """`var`, `let`, `const`, `parameter`, `function`, `class` or `import`."""
    scope: Node
    declarations: list[Node] = field(default_factory=list[Node])
    uses: list[Node] = field(default_factory=list[Node])


class Scopes:
    def __init__(self, root: Node) -> None:
        self.of: dict[Node, Binding] = {}
        self.free: set[str] = set()
        self.declared: dict[Node, dict[str, Binding]] = {}
        self._assigned: set[Node] = set()
        nodes = list(descendants(root))
        for node in nodes:
            for name, kind, scope in _declarations(node):
                binding = self.declared.setdefault(scope, {}).setdefault(text(name), Binding(text(name), kind, scope))
                binding.declarations.append(name)
                self.of[name] = binding
            if node.type in _ASSIGNMENTS and not part(node, "kind"):
                self._assigned.update(bound_by(part(node, "left")))
            elif node.type == "update_expression":
                self._assigned.update(bound_by(part(node, "argument")))
        for node in nodes:
            if node.type in _NAMES and node not in self.of and not _names_an_export(node):
                self._resolve(node)
        self.is_dynamic = "eval" in self.free or any(node.type == "with_statement" for node in nodes)
        """Whether names can be looked up while the code runs."""

    def _resolve(self, use: Node) -> None:
        name, below = text(use), use
        for holder in outward(use):
            binding = self.declared.get(holder, {}).get(name)
            # A parameter's default value does not see the variables of the body.
            if binding and not (below.type == "formal_parameters" and binding.kind == "var"):
                binding.uses.append(use)
                self.of[use] = binding
                return
            below = holder
        self.free.add(name)

    def is_assigned(self, binding: Binding) -> bool:
        return any(use in self._assigned for use in binding.uses)

    def clashes(self, binding: Binding) -> bool:
        """With another declaration, as when a block is dissolved. The file would not load."""
        if binding.kind in ("var", "parameter"):
            return binding.kind == "parameter" and bool(binding.declarations[1:])
        scope, holder = binding.scope, binding.scope.parent
        outer = holder if holder and holder.type == "catch_clause" else function_around(scope)
        other = self.declared.get(outer, {}).get(binding.name)
        is_beside = (
            other
            and other is not binding
            and (outer == holder or any(holds(scope, each) for each in other.declarations))
        )
        return bool(is_beside or binding.declarations[1:])

    def kind_of(self, binding: Binding) -> str:
        """`let` for every variable that would behave the same if it were declared so."""
        if binding.kind == "const" and not self.is_assigned(binding):
            return "let"
        return "let" if binding.kind == "var" and _could_be_let(binding) else binding.kind


def bound_by(pattern: Node | None) -> Iterator[Node]:
    """The names that a declaration or an assignment sets."""
    if pattern is None:
        return
    if (pattern := bare(pattern)).type in _NAMES:
        yield pattern
    elif pattern.type in _PATTERNS:
        for child in items(pattern):
            yield from bound_by(child)
    elif pattern.type in {"pair_pattern", "assignment_pattern", "object_assignment_pattern"}:
        yield from bound_by(part(pattern, "value", "left"))


def _declarations(node: Node) -> Iterator[tuple[Node, str, Node]]:
    kind, name = node.type, part(node, "name")
    if kind == "variable_declarator" and node.parent:
        yield from _variables(name, node.parent.children[0].type, node)
    elif kind == "for_in_statement" and (keyword := part(node, "kind")):
        yield from _variables(part(node, "left"), keyword.type, node)
    elif kind == "catch_clause":
        yield from ((each, "parameter", node) for each in bound_by(part(node, "parameter")))
    elif kind == "import_clause":
        names = (each for each in descendants(node) if each.type == "identifier" and not _names_an_export(each))
        yield from ((each, "import", [*outward(node)][-1]) for each in names)
    elif kind in FUNCTIONS or kind in CLASSES:
        yield from ((each, "parameter", node) for each in bound_by(part(node, "parameters", "parameter")))
        if name and name.type == "identifier":
            scope = _block_around(node) if kind.endswith("declaration") else node
            yield name, "class" if kind in CLASSES else "function", scope


def _variables(pattern: Node | None, keyword: str, node: Node) -> Iterator[tuple[Node, str, Node]]:
    scope = function_around(node) if keyword == "var" else _block_around(node)
    return ((name, keyword, scope) for name in bound_by(pattern))


def function_around(node: Node) -> Node:
    """The program, for code outside any function."""
    ends = {"program", "class_static_block", "field_definition"}
    return next(each for each in outward(node) if each.type in FUNCTIONS or each.type in ends)


def _block_around(node: Node) -> Node:
    return next(each for each in outward(node) if each.type in _BLOCKS)


def _names_an_export(name: Node) -> bool:
    """As `a` does in `import { a as b }`, which declares and uses nothing of that name here."""
    holder = name.parent
    if holder and holder.type == "import_specifier":
        return part(holder, "alias", "name") != name
    return bool(holder and holder.type == "export_specifier" and part(holder, "name") != name)


def _could_be_let(binding: Binding) -> bool:
    first, *others = binding.declarations
    declarator = next(each for each in outward(first) if each.type in {"variable_declarator", "for_in_statement"})
    block, is_loop_variable = _block_around(declarator), declarator.type == "for_in_statement"
    set_from = (part(declarator, "right") or declarator if is_loop_variable else declarator).end_byte
    if others or block.type == "switch_body" or not (is_loop_variable or _stands_in(declarator, block)):
        return False
    in_loop = any(each.type in LOOPS for each in outward(block) if holds(binding.scope, each))
    if in_loop and not is_loop_variable and not part(declarator, "value") and block.type != "for_statement":
        return False  # It would keep its value from one round to the next.
    if block.type == "for_statement" and not part(declarator, "value"):
        return False
    return all(_sees_it_set(use, block, declarator, set_from, in_loop) for use in binding.uses)


def _stands_in(declarator: Node, block: Node) -> bool:
    """Not so in `if (a) var b = 1`."""
    holder = declarator.parent and declarator.parent.parent
    return holder == block and (block.type != "for_statement" or part(block, "initializer") == declarator.parent)


def _sees_it_set(use: Node, block: Node, declarator: Node, set_from: int, in_loop: bool) -> bool:
    closures = [each for each in outward(use) if each != block and holds(block, each) and _defers(each)]
    if not holds(block, use) or (closures and (in_loop or closures[-1].type.endswith("function_declaration"))):
        return False
    calls_itself = closures and closures[-1].type in FUNCTIONS and part(declarator, "value") == closures[-1]
    return use.start_byte >= set_from or bool(calls_itself)


def _defers(node: Node) -> bool:
    return node.type in FUNCTIONS or node.type in CLASSES

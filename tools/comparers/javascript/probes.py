"""Adds probes to the changed code. They tell what the inputs reached, and turn into small mutants on request."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from ....core.languages.grammar import items, words
from ....core.languages.source import descendants, is_bare_string, outward
from .changes import Version
from .outline import open_private_members
from .scopes import function_around
from .syntax import CLASSES, FUNCTIONS, LOOPS, Rewrite, bare, has, holds, opening, part, text

_ORDERINGS = words("< <= > >=")
_ARITHMETIC = words("- * / % **")
_LITERALS = words("number string true false")
_DECLARATIONS = words("variable_declaration lexical_declaration")
_LISTS = words("program statement_block switch_case switch_default")
_EFFECTS = words("call_expression new_expression await_expression yield_expression")


@dataclass(frozen=True)
class Probe:
    kind: str
    """`ran`, `condition`, `nullish`, `nothing`, `ordering`, `effect`, `value`, `literal` or `result`."""
    code: str
    required: bool = True
    """The others only guide the search for inputs."""
    mutated: bool = False
    """Whether some input has to tell the code from a mutant at this place."""
    novel: bool = False
    """For a condition that the other version lacks. Each of its ways has to matter."""
    loading: bool = False
    """Whether it runs as the module loads."""


class Probed:
    """`probes` is shared by all files of one version, and a probe's place in it is its number."""

    def __init__(self, version: Version, other: Version, is_new: bool, probes: list[Probe]) -> None:
        self._version, self._is_new, self._probes = version, is_new, probes
        self._rewrite = Rewrite(version.body)
        self._other_code = {
            _squeezed(node) for node in descendants(other.root) if node.type in {"binary_expression", *_LITERALS}
        }
        self._other_conditions = {_as_question(node) for node in descendants(other.root) if _is_condition(node)}
        self._changed = set(version.changed)
        self._units = {unit for token in version.changed for unit in _units_of(token)}
        self._reached: set[Node] = set()
        open_private_members(version.root, self._rewrite)
        for scope in version.outline.scopes:
            self._expose(scope)
        for node in descendants(version.root):
            self._visit(node)
        self.code = self._rewrite.result()

    def _expose(self, scope: Node) -> None:
        declared = self._version.scopes.declared
        bindings = [*declared.get(scope, {}).values(), *declared.get(scope.parent or scope, {}).values()]
        names = ", ".join(sorted({f'["{each.name}"]: () => {each.name}' for each in bindings if each.kind != "import"}))
        entries = (each for each in self._version.entries.values() if each.scope == scope)
        owners = ", ".join(f"[{json.dumps(each.key)}]: () => {each.owner}" for each in entries)
        self._rewrite.insert(opening(scope), f"\n;__probe.expose({{{names}}}, {{{owners}}});")

    def _add(self, kind: str, node: Node, required: bool = True, mutated: bool = False) -> int:
        novel = kind == "condition" and _as_question(node) not in self._other_conditions
        mutated |= novel
        loading = self._version.is_top_level(function_around(node))
        self._probes.append(
            Probe(kind, " ".join(text(node).split())[:70], required, mutated and required, novel, loading)
        )
        return len(self._probes) - 1

    def _pass_through(self, kind: str, node: Node, required: bool = True, mutated: bool = False) -> None:
        self._rewrite.wrap(node, f" __probe.{kind}({self._add(kind, node, required, mutated)}, (", "))")

    def _visit(self, node: Node) -> None:
        is_changed = _unit_of(node) in self._units
        if node.type in FUNCTIONS:
            self._function(node)
        elif node in self._units:
            self._statement(node)
        if node.type in LOOPS and (body := part(node, "body")):
            self._rewrite.wrap(body, "{ __probe.round(); ", "}")
        if _is_condition(node):
            self._pass_through("condition", node, is_changed, self._is_new)
        if is_changed:
            self._expression(node)

    def _function(self, node: Node) -> None:
        body, entry = part(node, "body"), self._version.entry_at(node)
        if body is None or body in self._version.outline.scopes:
            return
        # The state of a closure that was made while the module loaded cannot be read, so calls to it are noted.
        is_entry = entry is not None and entry.node == node
        first = (
            "var __loading = __probe.loading()"
            if is_entry
            else "typeof __loading == 'boolean' && __loading && __probe.kept()"
        )
        if node in self._units:
            first += f"; __probe.ran({self._add('ran', node)})"
        if body.type == "statement_block":
            self._rewrite.insert(opening(body), f";{first};")
        else:
            self._rewrite.wrap(body, f"{{ {first}; return (", "); }")
            if node in self._units:
                self._value(body)

    def _statement(self, node: Node) -> None:
        if node.type == "field_definition":
            self._value(part(node, "value"))
        elif node.type in {"switch_case", "switch_default"}:
            colon = next(child for child in node.children if child.type == ":")
            self._rewrite.insert(colon.end_byte, f" __probe.ran({self._add('ran', node)});")
        elif node.parent and node.parent.type not in {"program", "export_statement"}:
            self._require(node)
        for inner in _branches(node):
            self._require(inner)
        self._mutate(node)

    def _mutate(self, node: Node) -> None:
        if node.type == "expression_statement" and not is_bare_string(node):
            effect = items(node)[0]
            if self._is_new or _acts_outside(effect):
                self._rewrite.wrap(effect, f" __probe.effect({self._add('effect', effect, True, True)}) && (", ")")
        elif node.type == "return_statement":
            self._value(next(iter(items(node)), None))
        elif node.type in _DECLARATIONS:
            for declarator in items(node):
                if any(holds(declarator, token) for token in self._changed):
                    self._value(part(declarator, "value"))

    def _require(self, statement: Node) -> None:
        while statement.parent and statement.parent.type == "labeled_statement":
            statement = statement.parent
        if statement in self._reached or is_bare_string(statement) or statement.parent is None:
            return
        self._reached.add(statement)
        probe = f"__probe.ran({self._add('ran', statement)});"
        if statement.type == "statement_block":
            self._rewrite.insert(opening(statement), f";{probe}")
        elif statement.parent.type in _LISTS:
            self._rewrite.wrap(statement, f";{probe}", "")
        else:
            self._rewrite.wrap(statement, f"{{ {probe}", "}")

    def _value(self, node: Node | None) -> None:
        # Around a function it would take away the name that the function gets from its variable.
        if node and bare(node).type not in FUNCTIONS | CLASSES:
            is_computed = any(each.type in _EFFECTS or each.type.endswith("_expression") for each in descendants(node))
            self._pass_through("value", node, mutated=self._is_new and is_computed and "require(" not in text(node))

    def _operand(self, call: Node) -> Node | None:
        """What a changed call works on, as `name` is for `name.trim()`. Leaving the call out has to show."""
        callee, holder = items(call)[0], call.parent
        name, receiver = part(callee, "property") or callee, part(callee, "object")
        if name not in self._changed or text(name) in {"Boolean", "require", "import", "super"} or "?." in text(call):
            return None
        if holder is None or holder.type in {"expression_statement", "new_expression"}:
            return None
        is_tagged = holder.parent and holder.parent.parent and holder.parent.parent.type == "call_expression"
        if text(callee) == "String" and holder.type == "template_substitution" and not is_tagged:
            return None  # The template would make the same text of it, so no input could miss the call.
        if text(callee) == "Number" and text(part(holder, "operator")) in _ARITHMETIC:
            return None  # Likewise, the operator would make the same number of it.
        if receiver and receiver.type not in {"this", "super"} and not text(receiver)[0].isupper():
            return receiver
        arguments = items(listed) if (listed := part(call, "arguments")) and listed.type == "arguments" else []
        return arguments[0] if arguments and arguments[0].type != "spread_element" else None

    def _expression(self, node: Node) -> None:
        operator, holder = text(part(node, "operator")), node.parent
        is_novel = _squeezed(node) not in self._other_code
        if operator in {"??", "??="} or (has(node, "optional_chain") and node.type != "call_expression"):
            if (
                operator != "??="
                and (is_novel or operator != "??")
                and any(holds(node, each) for each in self._changed)
            ):
                self._pass_through("nullish", items(node)[0])
        elif (
            node.type == "binary_expression"
            and operator in _ORDERINGS
            and is_novel
            and (sign := part(node, "operator"))
        ):
            self._rewrite.wrap(node, f" __probe.ordering({self._add('ordering', node)}, (", "))")
            self._rewrite.replace(sign.start_byte, sign.end_byte, f'), "{operator}", (')
        elif operator in {"==", "!="} and is_novel and (other := _compared_with_nothing(node)):
            self._pass_through("nullish" if _is_known_object(other, node) else "nothing", other)
        elif node.type == "call_expression" and (operand := self._operand(node)):
            number = self._add("result", node, mutated=True)
            self._rewrite.wrap(node, f" __probe.result({number}, (", "))")
            keeper = "fresh" if operand.type in {"object", "array"} else "operand"
            self._rewrite.wrap(operand, f" __probe.{keeper}({number}, (", "))")
        elif node.type in {"assignment_pattern", "object_assignment_pattern"}:
            if any(holds(node, each) for each in self._changed):
                self._value(part(node, "right"))
        elif node in self._changed and self._is_new and is_novel and holder and _is_a_value(node, holder):
            self._pass_through("literal", node, mutated=True)


def _compared_with_nothing(comparison: Node) -> Node | None:
    others = [side for side in items(comparison) if side.type not in {"null", "undefined"}]
    return others[0] if len(others) == 1 else None


def _is_known_object(value: Node, comparison: Node) -> bool:
    """After `typeof value === "object" &&`, no input can make it undefined."""
    holder = comparison.parent
    if holder is None or text(part(holder, "operator")) != "&&" or part(holder, "right") != comparison:
        return False
    return _squeezed(items(holder)[0]).replace("===", "==") == f'typeof{_squeezed(value)}=="object"'


def _as_question(condition: Node) -> str:
    """The same for a comparison and for its opposite."""
    return _squeezed(condition).replace("!=", "==")


def _squeezed(node: Node) -> str:
    return "".join(text(node).split()).replace("'", '"')


def _is_unit(node: Node) -> bool:
    if node.type in FUNCTIONS or node.type in {"field_definition", "switch_case", "switch_default"}:
        return True
    holder = node.parent
    in_a_loop_head = holder is not None and holder.type == "for_statement" and part(holder, "body") != node
    return node.type.endswith(("_statement", "_declaration")) and not in_a_loop_head


def _unit_of(node: Node) -> Node | None:
    """The statement, or the head of the function, that a node is part of."""
    return next(filter(_is_unit, outward(node)), None)


def _units_of(token: Node) -> Iterator[Node]:
    if unit := _unit_of(token):
        yield unit
    if token.type in {"await", "throw"}:  # They decide what a `catch` gets to see.
        around = (each for each in outward(token) if holds(function_around(token), each))
        yield from (each for each in around if each.type == "try_statement" and holds(items(each)[0], token))


def _branches(statement: Node) -> Iterator[Node]:
    """The parts that no condition stands for."""
    holder = statement if statement.type == "for_in_statement" else part(statement, "handler")
    if holder and (body := part(holder, "body")):
        yield body
    elif statement.type == "switch_statement":
        yield from (first for case in items(part(statement, "body")) if (first := part(case, "body")))


def _is_tested(node: Node) -> bool:
    holder = node.parent
    if holder is None:
        return False
    if holder.type == "parenthesized_expression" or (holder.type == "unary_expression" and has(holder, "!")):
        return _is_tested(holder)
    if holder.type == "binary_expression" and text(part(holder, "operator")) in {"&&", "||"}:
        return part(holder, "left") == node or _is_tested(holder)
    return part(holder, "condition") == node


def _is_condition(node: Node) -> bool:
    """The smallest parts of what a branch depends on."""
    is_compound = node.type == "parenthesized_expression" or text(part(node, "operator")) in {"&&", "||", "!"}
    return not is_compound and node.type not in {*_LITERALS, "empty_statement", "comment"} and _is_tested(node)


def _is_a_value(literal: Node, holder: Node) -> bool:
    if literal.type not in _LITERALS:
        return False
    if literal in (part(holder, "key"), part(holder, "name"), part(holder, "property"), part(holder, "source")):
        return False
    is_module_name = holder.type == "arguments" and text(holder.prev_sibling) in {"require", "import"}
    return not (is_module_name or is_bare_string(holder) or holder.type.endswith("_specifier"))


def _acts_outside(effect: Node) -> bool:
    """Whether it may do more than set a variable."""
    target = part(effect, "left", "argument")
    sets_a_member = target is not None and target.type in {"member_expression", "subscript_expression"}
    return sets_a_member or (target is None and any(node.type in _EFFECTS for node in descendants(effect)))

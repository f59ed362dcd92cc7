"""Where a flow keeps each JavaScript name: in a variable of its own, or outside, where reading it is an action."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from tree_sitter import Node

from .....core.languages.source import descendants, outward
from .....core.proof.flow import UNSET, Constant, Flow, Operand, Term, Unsupported, Variable
from ..normal_form import is_module
from ..scopes import Binding, Scopes
from ..syntax import CLASSES, FUNCTIONS, LOOPS, holds, leaves, part, text

UNDEFINED, NULL = (Term(Constant(name, False, True)) for name in ("undefined", "null"))
_STANDARD = re.compile(r"Array|Boolean|Date|\w*Error|Infinity|JSON|Map|Math|NaN|Number|Object|Promise|Set|String")


@dataclass(frozen=True)
class Version:
    scopes: Scopes
    own: Mapping[Binding, Node]
    """The helpers and constants that the other version lacks, each with its function or its literal."""
    methods: Mapping[tuple[Node, str], Node]
    """Such helpers in classes, by the class's body and their name."""


class Variables:
    def __init__(self, flow: Flow, version: Version, function: Node) -> None:
        self._flow, self._scopes, self._function = flow, version.scopes, function
        self._own = version.own
        self._kept: dict[Binding, Variable] = {}

    def enter(self, scope: Node) -> None:
        for binding in self._scopes.declared.get(scope, {}).values():
            is_own_name = binding.declarations[0] == part(scope, "name")
            if is_own_name or binding in self._own:
                continue
            if self._scopes.clashes(binding):
                raise Unsupported
            if not self._is_shared(binding):
                self._kept[binding] = self._flow.variable(UNDEFINED if binding.kind == "var" else UNSET)
            elif not holds(self._function, scope) or self._closures_around(scope) or self._repeats(scope):
                raise Unsupported  # Each time through, there would be another variable of that name.

    def _closures_around(self, node: Node) -> list[Node]:
        """Within the function, and counting the node itself."""
        around = (each for each in (node, *outward(node)) if each != self._function and holds(self._function, each))
        return [each for each in around if each.type in FUNCTIONS | CLASSES]

    def _repeats(self, node: Node) -> bool:
        return any(each.type in LOOPS and holds(self._function, each) for each in (node, *outward(node)))

    def _is_shared(self, binding: Binding) -> bool:
        """With a closure, which may see it change."""
        inlined = set(self._own.values())
        closures = [
            each
            for use in binding.uses
            for each in outward(use)
            if each.type in FUNCTIONS | CLASSES and each not in inlined and each != binding.scope
            if holds(binding.scope, each)
        ]
        if not closures or self._scopes.is_assigned(binding) or binding.declarations[1:]:
            return bool(closures)
        declaration = binding.declarations[0]
        declarator = next((e for e in outward(declaration) if e.type == "variable_declarator"), None)
        if binding.kind == "parameter" or (binding.kind != "var" and binding.scope.type == "for_in_statement"):
            return False
        is_once = binding.kind != "var" or not any(each.type in LOOPS for each in outward(declaration))
        is_early = declarator and all(declarator.end_byte <= each.start_byte for each in closures)
        in_helper = any(each in inlined and holds(binding.scope, each) for e in closures for each in outward(e))
        is_hoisted = in_helper or any(each.type.endswith("declaration") for each in closures)
        return not (is_once and is_early and binding.kind in ("var", "let", "const")) or is_hoisted

    def key(self, name: Node) -> Hashable:
        """Tells a name from those that it hides."""
        binding = self._scopes.of.get(name)
        scopes = (binding.scope, *outward(binding.scope)) if binding else ()
        return text(name), binding and binding.kind, sum(text(name) in self._scopes.declared.get(e, ()) for e in scopes)

    def load(self, name: Node, is_called: bool = False) -> Operand:
        binding = self._scopes.of.get(name)
        if binding in self._kept:
            return self._flow.read(self._kept[binding])
        if not binding and text(name) == "undefined":
            return UNDEFINED
        if not binding or binding.kind == "import":  # Another module may give it a new value.
            is_fixed = is_called or (not binding and _STANDARD.fullmatch(text(name)))
        else:
            is_fixed = binding.scope.type == "program" and not self._scopes.is_assigned(binding)
            is_fixed = is_fixed and (is_called or binding.kind not in ("var", "let") or self._is_set_once(binding))
        return Term(self.key(name)) if is_fixed else self._flow.act(("load", self.key(name)))

    def _is_set_once(self, binding: Binding) -> bool:
        """Other scripts can assign a script's variables, and a `var` can be declared again."""
        repeats = binding.declarations[1:] or any(each.type in LOOPS for each in outward(binding.declarations[0]))
        return not repeats and is_module(binding.scope, self._scopes)

    def store(self, name: Node, value: Operand) -> None:
        binding = self._scopes.of.get(name)
        is_declaration = binding and name in binding.declarations
        if binding not in self._kept:
            self._flow.act(("store", self.key(name), is_declaration), value)
            return
        if not is_declaration:
            if binding.kind == "const":
                raise Unsupported
            self._flow.read(self._kept[binding])
        self._flow.assign(self._kept[binding], value)

    def is_declared(self, name: Node) -> bool:
        return name in self._scopes.of

    def closure(self, node: Node) -> Operand:
        """Its code has to stay as it is, and so does the name that it gets."""
        inside = [each for each in descendants(node) if not each.is_extra]
        outside = {e: found for e in inside if (found := self._scopes.of.get(e)) and not holds(node, found.scope)}
        captured = [self._kept[each] for each in outside.values() if each in self._kept]
        keys = [None if binding in self._kept else self.key(name) for name, binding in outside.items()]
        holder = node.parent if node.parent and node.parent.type != "arguments" else None
        name = text(part(holder, "name", "left", "key")) if holder and holder.type != "statement_block" else ""
        shape = [(each.type, each in outside) for each in inside]
        return self._flow.act((name, *map(text, leaves(node)), *shape, *keys), *captured)

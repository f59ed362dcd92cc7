"""Whether an edit to a JavaScript file only rearranges functions, each of which then takes the same steps as before."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from .....core.languages.grammar import items
from .....core.languages.source import descendants, outward
from .....core.proof.flow import Unsupported
from .....core.proof.lockstep import run_alike
from ..normal_form import is_module, pragmas
from ..scopes import Binding, Scopes
from ..syntax import FUNCTIONS, has, leaves, part, text
from .lowering import flow_of, literal
from .variables import Version

_SEES_FRAMES = re.compile(r"\barguments\b|\bnew\.target\b|\.stack\b|StackTrace|\.caller\b|\bWeakRef\b")
_RUNS = ("call_expression", "new_expression", "await_expression")


def takes_same_steps(old: Node, new: Node, is_private: Callable[[str], bool]) -> bool:
    """`is_private` says that nothing outside its class can know a method of that name."""
    before, after = _Side(old, new, is_private), _Side(new, old, is_private)
    is_plain = not (before.version.scopes.is_dynamic or after.version.scopes.is_dynamic)
    return is_plain and pragmas(old) == pragmas(new) and _is_rearranged(before, old, after, new)


class _Side:
    def __init__(self, root: Node, other: Node, is_private: Callable[[str], bool]) -> None:
        scopes, taken = Scopes(root), {text(each) for each in leaves(other)}
        self._skipped: set[Node] = set()
        own: dict[Binding, Node] = {}
        for binding in (each for declared in scopes.declared.values() for each in declared.values()):
            is_local = binding.scope.type != "program" or is_module(root, scopes)
            if binding.name not in taken and is_local and (found := _inlinable(scopes, binding)):
                own[binding] = found[1]
                self._skipped.add(found[0])
        methods = {
            (each.parent, name): each
            for each in descendants(root)
            if each.type == "method_definition" and each.parent and (name := text(part(each, "name"))) not in taken
            if _is_plain_method(each) and (name.startswith("#") or (not _inherits(each) and is_private(name)))
        }
        self._skipped.update(methods.values())
        self.version = Version(scopes, own, methods)
        self.sees_frames = any(_SEES_FRAMES.search(text(each)) for each in self._skipped)

    def children(self, node: Node) -> list[Node]:
        return [each for each in node.children if not each.is_extra and each not in self._skipped]


def _is_rearranged(before: _Side, old: Node, after: _Side, new: Node) -> bool:
    if old.type != new.type or old.text == new.text:
        return old.type == new.type
    ours, theirs = before.children(old), after.children(new)
    is_parallel = ours and len(ours) == len(theirs)
    if is_parallel and all(_is_rearranged(before, a, after, b) for a, b in zip(ours, theirs, strict=True)):
        return True
    if old.type not in FUNCTIONS or _head(old) != _head(new) or before.sees_frames or after.sees_frames:
        return False
    if _SEES_FRAMES.search(text(old) + text(new)) or any(each.type in FUNCTIONS for each in _head_nodes(old)):
        return False
    if "this." in text(new) and "this." not in text(old):
        return False  # A method that made no use of `this` may be called without one.
    try:
        return run_alike(flow_of(before.version, old), flow_of(after.version, new))
    except Unsupported:
        return False


def _head_nodes(function: Node) -> Iterator[Node]:
    return (node for each in function.children if each != part(function, "body") for node in descendants(each))


def _head(function: Node) -> list[str]:
    return [text(each) for each in _head_nodes(function) if not each.child_count and not each.is_extra]


def _is_plain(function: Node) -> bool:
    """Awaiting a helper lets other code run in between, which the old code did not."""
    return not any(has(function, each) for each in ("async", "*", "static", "get", "set", "decorator", "static get"))


def _is_plain_method(method: Node) -> bool:
    name, holder = text(part(method, "name")), method.parent
    if not holder or holder.type != "class_body" or not re.fullmatch(r"#?[\w$]+", name) or name == "constructor":
        return False
    namesakes = [each for each in items(holder) if text(part(each, "name", "property")) == name]
    return _is_plain(method) and len(namesakes) == 1 and f"this.{name}(" in text(holder)


def _inherits(method: Node) -> bool:
    return any(has(each, "class_heritage") for each in [*outward(method)][1:2])


def _inlinable(scopes: Scopes, binding: Binding) -> tuple[Node, Node] | None:
    """The statement that declares a helper or a constant, and its function or its literal."""
    holder = binding.declarations[0].parent
    if not holder or binding.declarations[1:] or not binding.uses or scopes.is_assigned(binding):
        return None
    statement, value = holder, holder
    if holder.type == "variable_declarator" and holder.parent and binding.scope.type == "program":
        statement, value = holder.parent, part(holder, "value")
        if (
            len(items(statement)) > 1
            or statement.parent != binding.scope
            or not _is_set_in_time(scopes, binding, statement)
        ):
            return None
    elif holder.type != "function_declaration" or binding.kind != "function" or not _is_a_body(holder.parent):
        return None
    if value and value.type in FUNCTIONS:
        is_named = value != statement and part(value, "name")
        return (
            None
            if is_named or not _is_plain(value) or re.search(r"\b(?:this|super)\b", text(value))
            else (statement, value)
        )
    return (statement, value) if value and literal(value) else None


def _is_a_body(block: Node | None) -> bool:
    return bool(block and (block.type == "program" or (block.parent and block.parent.type in FUNCTIONS)))


def _is_set_in_time(scopes: Scopes, binding: Binding, statement: Node) -> bool:
    """Nothing that runs before it, as the module loads, can get at it."""
    earlier = [each for each in items(statement.parent) if each.end_byte <= statement.start_byte and _runs(each)]
    limit = earlier[-1].end_byte if earlier else 0
    hoisted = (each for each in scopes.declared[binding.scope].values() if each.kind == "function")
    later = [binding, *(each for each in hoisted if each.declarations[0].start_byte >= limit)]
    return all(use.start_byte >= limit for each in later for use in each.uses)


def _runs(node: Node) -> bool:
    if node.type in _RUNS:
        return text(part(node, "function")) != "require"
    return node.type not in FUNCTIONS and any(map(_runs, node.children))

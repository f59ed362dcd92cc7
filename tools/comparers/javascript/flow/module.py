"""Whether an edit to a JavaScript file only rearranges functions, each of which then takes the same steps as before."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile

from tree_sitter import Node

from .....core.languages.grammar import items
from .....core.languages.source import descendants, is_bare_string, outward
from .....core.proof.flow import Unsupported
from .....core.proof.lockstep import run_alike
from ..normal_form import is_module, pragmas
from ..scopes import Binding, Scopes
from ..syntax import FUNCTIONS, has, leaves, part, text
from .lowering import flow_of, is_read_by_bundlers, literal
from .variables import Version

_SEES_FRAMES = re.compile(r"\barguments\b|\bnew\.target\b|\.stack\b|StackTrace|\.caller\b|\bWeakRef\b")
_RUNS = ("call_expression", "new_expression", "await_expression")
_SHOW_NAMES = ("export_specifier", "jsx_opening_element", "jsx_closing_element", "jsx_self_closing_element")
_TAKES_SOURCE = (
    r"(?:\.(?:evaluate\w*|\$\$?eval|waitForFunction|addInitScript|execute(?:Async)?Script)"
    r"|\b(?:browser|client)\.execute\w*|\b(?:jest|vi)\.(?:mock|unmock|hoisted))"
)
"""These run a function in a browser, or before the rest of its file."""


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
            if _is_plain_method(each) and not _inherits(each)
            if name.startswith("#") or ("this[" not in text(each.parent) and is_private(name))
        }
        self._skipped.update(methods.values())
        self.version = Version(scopes, own, methods)
        self.sees_frames = any(_SEES_FRAMES.search(text(each)) for each in self._skipped)
        self.source = text(root)

    def children(self, node: Node) -> list[Node]:
        return [each for each in node.children if not each.is_extra and each not in self._skipped]

    def constant(self, node: Node) -> Node | None:
        """The literal that a name stands for, if only this version has that name."""
        is_value = node.type == "identifier" and node.parent and node.parent.type not in _SHOW_NAMES
        binding = self.version.scopes.of.get(node) if is_value else None
        return self.version.own.get(binding) if binding else None


def _is_rearranged(before: _Side, old: Node, after: _Side, new: Node) -> bool:
    if before.constant(old) or after.constant(new):
        was, now = literal(before.constant(old) or old), literal(after.constant(new) or new)
        return bool(was and now and was.kind == now.kind) and not _must_be_written_out(old, before.source)
    if old.type != new.type or old.text == new.text:
        return old.type == new.type
    ours, theirs = before.children(old), after.children(new)
    is_parallel = ours and len(ours) == len(theirs) and _directives(old) == _directives(new)
    if is_parallel and all(_is_rearranged(before, a, after, b) for a, b in zip(ours, theirs, strict=True)):
        return True
    if old.type not in FUNCTIONS or _head(old) != _head(new) or before.sees_frames or after.sees_frames:
        return False
    if _SEES_FRAMES.search(text(old) + text(new)) or any(each.type in FUNCTIONS for each in _head_nodes(old)):
        return False
    if after.version.methods and _uses_this(new) and (not _uses_this(old) or _is_detached(old, before.source)):
        return False  # It may be called without its object, which has the helpers.
    if (before.version.own or after.version.own) and _leaves_its_file(old, before.source):
        return False
    try:
        return run_alike(flow_of(before.version, old), flow_of(after.version, new))
    except Unsupported:
        return False


def _directives(block: Node) -> list[str]:
    """One such as 'use strict' means nothing once a helper or a constant stands before it."""
    statements = (each for each in items(block) if each.type != "hash_bang_line")
    return [*map(text, takewhile(is_bare_string, statements))]


def _must_be_written_out(value: Node, source: str) -> bool:
    """Build tools read some literals without running the file, such as a page's exported `config`."""
    is_setting = any(
        (name := text(part(each, "name"))) and (name == "config" or each == value.parent)
        for each in outward(value)
        if each.type == "variable_declarator" and [*outward(each)][2].type == "export_statement"
    )
    return is_setting or any(map(is_read_by_bundlers, outward(value))) or _leaves_its_file(value, source)


def _leaves_its_file(node: Node, source: str) -> bool:
    """Its text may run where the file's helpers and constants do not exist."""
    callees = (text(part(each, "function")) for each in outward(node) if each.type == "call_expression")
    names = "|".join(re.escape(name) for each in outward(node) if each.type in FUNCTIONS and (name := _name(each)))
    sent = rf"(?:{_TAKES_SOURCE}\([^()]*|\$\{{)\b(?:{names})\s*[,)}}]|\b(?:{names})\.toString\("
    return any(re.search(f"{_TAKES_SOURCE}$", each) for each in callees) or bool(names and re.search(sent, source))


def _name(function: Node) -> str:
    holder = function.parent
    return text(part(holder if holder and holder.type == "variable_declarator" else function, "name"))


def _uses_this(function: Node) -> bool:
    owner = _owner_of_this(function)
    uses = (each for each in descendants(function) if text(part(each, "object")) == "this")
    return any(_owner_of_this(each) == owner for each in uses)


def _owner_of_this(node: Node) -> Node | None:
    return next((each for each in outward(node) if each.type in FUNCTIONS - {"arrow_function"}), None)


def _is_detached(function: Node, source: str) -> bool:
    """Its method is handed on unbound, as to `addEventListener`, and so gets another `this`."""
    method = _owner_of_this(function)
    if not method or has(method, "get") or has(method, "set"):
        return False
    name = text(part(method, "name"))
    handed_on = rf"\b(?:this|prototype)\.{re.escape(name)}(?![\w$(])"
    return f".{name}.bind(" not in source and bool(re.search(handed_on, source))


def _head_nodes(function: Node) -> Iterator[Node]:
    return (node for each in function.children if each != part(function, "body") for node in descendants(each))


def _head(function: Node) -> list[list[str]]:
    """The tokens of each keyword, of the name and of each parameter."""
    outside = (each for each in function.children if each != part(function, "body") and not each.is_extra)
    parts = (node for each in outside for node in (items(each) if each.type == "formal_parameters" else [each]))
    return [[*map(text, leaves(each))] for each in parts]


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
    """A base may have a method of that name, and its constructor runs before the `#` methods exist."""
    return any(has(each, "class_heritage") for each in [*outward(method)][2:3])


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
    earlier = [each for each in items(statement.parent) if each.end_byte <= statement.start_byte]
    # Once something is exported, a module that this one requires can call it.
    exported = min((each.end_byte for each in earlier if "exports" in text(each)), default=statement.start_byte)
    limit = max((each.end_byte for each in earlier if _runs(each, binding, exported)), default=0)
    hoisted = (each for each in scopes.declared[binding.scope].values() if each.kind == "function")
    later = [binding, *(each for each in hoisted if each.declarations[0].start_byte >= limit)]
    return all(use.start_byte >= limit for each in later for use in each.uses)


def _runs(node: Node, binding: Binding, exported: int) -> bool:
    """Whether it reads the name or may start a function. A getter needs no call for that."""
    if node.type in FUNCTIONS:
        keys = descendants(name) if (name := part(node, "name")) else ()
        return has(node, "get") or has(node, "set") or any(each in binding.uses for each in keys)
    if node.type in _RUNS and (text(part(node, "function")) != "require" or node.start_byte >= exported):
        return True
    return node in binding.uses or any(_runs(each, binding, exported) for each in node.children)

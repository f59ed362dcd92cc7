"""Finds what an edit changed, token by token, and which functions have to run to show it."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from tree_sitter import Node

from ....core.languages.source import is_bare_string, outward
from .normal_form import is_module
from .outline import Entry, Outline
from .scopes import Scopes, function_around
from .syntax import CLASSES, FUNCTIONS, holds, leaves, part, string_value, text


class Version:
    """The old or the new JavaScript of one file."""

    def __init__(self, body: bytes, root: Node) -> None:
        self.body, self.root = body, root
        self.scopes, self.outline = Scopes(root), Outline(root)
        self.entries = {entry.key: entry for entry in self.outline.entries}
        self.tokens = [token for token in leaves(root) if token.type != ";"]
        self.changed: list[Node] = []
        self._by_node = {entry.node: entry for entry in self.outline.entries}

    def meaning(self, token: Node) -> tuple[object, ...]:
        """A name counts as changed also where it has come to stand for another variable."""
        binding = self.scopes.of.get(token)
        if not binding or self.is_top_level(binding.scope):
            holder = token.parent
            # Where a brace or the end of a statement has moved, the tokens around it have another holder.
            place = holder.parent.type if token.type in {"{", "}"} and holder and holder.parent else ""
            place = "return" if holder and holder.type == "return_statement" and holder.named_child_count else place
            return (string_value(token) if token.type == "string" else text(token), token.type, bool(binding), place)
        depth = sum(each.type in FUNCTIONS for each in outward(binding.scope))
        hides = sum(binding.name in self.scopes.declared.get(each, ()) for each in outward(binding.scope))
        return (binding.name, self.scopes.kind_of(binding), depth, hides)

    def is_top_level(self, scope: Node) -> bool:
        return scope in self.outline.scopes or (scope.type in FUNCTIONS and part(scope, "body") in self.outline.scopes)

    def entry_at(self, node: Node) -> Entry | None:
        for holder in outward(node):
            if holder in self._by_node:
                return self._by_node[holder]
            if holder.type in CLASSES:
                made = (each for each in self.entries.values() if each.kind == "new")
                if entry := next((each for each in made if each.node.parent == part(holder, "body")), None):
                    return entry
        return None

    def is_unused(self, entry: Entry) -> bool:
        """Whether it is a plain function that nothing else in the file names or exports."""
        name = part(entry.node, "name") if entry.node.type.endswith("declaration") else None
        binding = self.scopes.of.get(name or part(entry.node.parent or entry.node, "name") or entry.node)
        exported = any(each.type == "export_statement" for each in outward(entry.node))
        return bool(binding and not exported and all(holds(entry.node, use) for use in binding.uses))


def mark_changes(old: Version, new: Version) -> None:
    before, after = [*map(old.meaning, old.tokens)], [*map(new.meaning, new.tokens)]
    start = next(
        (i for i, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), min(len(before), len(after))
    )
    ends = zip(reversed(before[start:]), reversed(after[start:]), strict=False)
    tail = next((i for i, (a, b) in enumerate(ends) if a != b), min(len(before), len(after)) - start)
    before, after = before[start : len(before) - tail], after[start : len(after) - tail]
    matcher = SequenceMatcher(None, before, after, autojunk=len(before) > 3000)
    for verb, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        if verb != "equal":
            old.changed += old.tokens[start + old_from : start + old_to]
            new.changed += new.tokens[start + new_from : start + new_to]
    for version, other in ((old, new), (new, old)):
        _settle(version, other)


def _settle(version: Version, other: Version) -> None:
    """Takes out what the comparison of tokens blames by accident, and the functions that nothing can call."""

    def code(holder: Version, entry: Entry) -> list[object]:
        return [holder.meaning(token) for token in leaves(entry.node) if token.type != ";"]

    def counts(entry: Entry) -> bool:
        twin = other.entries.get(entry.key)
        return code(version, entry) != code(other, twin) if twin else not version.is_unused(entry)

    touched = {entry for token in version.changed if (entry := version.entry_at(token))}
    settled = [entry.node for entry in touched if not counts(entry)]
    version.changed = [token for token in version.changed if not any(holds(node, token) for node in settled)]


def obstacle(old: Version, new: Version) -> str:
    """Why running both versions could not show that they are the same, if it could not."""
    before, after = _imported(old), _imported(new)
    if moved := next((name for name in before if after.get(name, before[name]) != before[name]), None):
        return f"It imports `{moved}` from another place, so all code that uses it may behave differently."
    exact, loose = (_count(new, word) - _count(old, word) for word in ("constructor", "instanceof"))
    if exact * loose < 0:
        return "It changes whether a subclass passes a test, and the inputs may hold none."
    if _count(new, "finally") < _count(old, "finally"):
        return "It removes a `finally`, which matters when something fails."
    if _joins(old) != _joins(new):
        return "It changes which work runs at the same time, and that shows only when the work has to wait."
    (named, own), (now_named, now_own) = _members(old), _members(new)
    if swapped := ((now_named - named) & (own - now_own)) | ((named - now_named) & (now_own - own)):
        return f"It changes whether a subclass can replace `{min(swapped)}`, and the inputs may hold none."
    if unread := _variables_used(old, new) - _variables_used(new, old):
        return f"It no longer reads `{min(unread)}` on each call, though the module may set it again."
    return next((reason for version in (old, new) for reason in _obstacles(version)), "")


def _count(version: Version, word: str) -> int:
    return sum(text(token) == word for token in version.changed)


def _joins(version: Version) -> list[str]:
    """Each place that waits for several promises at once."""
    names = (text(token.parent) for token in version.tokens if text(token) == "Promise")
    return sorted(each for each in names if re.fullmatch(r"Promise\.(all|allSettled|any|race)", each))


def _members(version: Version) -> tuple[Counter[str], Counter[str]]:
    """The public ones that a class reaches by its own name, and those that it reaches through `this`."""
    named, own = Counter[str](), Counter[str]()
    for token in version.tokens:
        if token.type == "property_identifier" and token.parent and not text(token).startswith("_"):
            holder = text(part(token.parent, "object"))
            if holder in {"this", "this.constructor"}:
                own[text(token)] += 1
            elif holder and any(e.type in CLASSES and text(part(e, "name")) == holder for e in outward(token)):
                named[text(token)] += 1
    return named, own


def _variables_used(version: Version, other: Version) -> set[str]:
    """The top-level ones that are assigned to, and that a function names which is new, gone or changed."""
    keys = {entry.key for each in (version, other) for token in each.changed if (entry := each.entry_at(token))}
    edited = (entry.node for key, entry in version.entries.items() if key in keys)
    bindings = {binding for node in edited for token in leaves(node) if (binding := version.scopes.of.get(token))}
    return {each.name for each in bindings if version.is_top_level(each.scope) and version.scopes.is_assigned(each)}


def _imported(version: Version) -> dict[str, tuple[str, str]]:
    """The module and the export that each imported name stands for."""
    found: dict[str, tuple[str, str]] = {}
    for name, binding in version.scopes.declared.get(version.root, {}).items():
        if binding.kind == "import":
            _, holder, *_, statement, _ = outward(binding.declarations[0])
            source = text(part(statement, "source"))[1:-1].removeprefix("node:")
            found[name] = (source, text(part(holder, "name")) or holder.type)
    return found


def _obstacles(version: Version) -> Iterator[str]:
    in_module = is_module(version.root, version.scopes)
    for token in version.changed:
        holder, at_top = token.parent, version.is_top_level(function_around(token))
        if holder and is_bare_string(holder):
            yield "It changes a directive such as 'use strict', which bears on all the code below it."
        elif at_top and any(each.type in {"class_heritage", "decorator"} for each in outward(token)):
            yield "It changes what a class inherits or how it is decorated, which bears on all its uses."
        elif at_top and not in_module and function_around(token).type == "program":
            yield "It changes the top level of a script, whose names other scripts may use."
        elif at_top and (call := _configured_by(token)):
            yield f"It changes what `{call}` is given as the module loads, and what that keeps cannot be seen."


def _configured_by(token: Node) -> str:
    for holder in outward(token):
        if holder.type == "statement_block":
            break
        if holder.type in {"call_expression", "new_expression"}:
            callee = text(part(holder, "function", "constructor"))
            if not re.fullmatch(
                r"require(\(.*)?|(Object|Array|Math|Number|String|JSON|Set|Map|RegExp|Symbol)(\.\w+)?", callee
            ):
                return callee.split("\n")[0][:40]
    return ""


def functions_to_run(old: Version, new: Version) -> dict[str, int]:
    """Their keys, each with its distance from the edit: 0 if it changed, 1 if it names what changed, and so on."""
    distances: dict[str, int] = {}
    names: set[str] = set()
    for version in (old, new):
        for token in version.changed:
            if entry := version.entry_at(token):
                distances[entry.key] = 0
                names.add(_short_name(entry))
            elif declarator := next((each for each in outward(token) if each.type.endswith("_declaration")), None):
                names |= {text(part(each, "name")) for each in declarator.named_children}
    mentions = {key: {text(token) for token in leaves(entry.node)} for key, entry in new.entries.items()}
    for distance in range(1, 5):
        found = [key for key in new.entries if key not in distances and names & mentions[key]]
        distances |= dict.fromkeys(found, distance)
        names |= {_short_name(new.entries[key]) for key in found}
    return {key: distance for key, distance in distances.items() if key in old.entries and key in new.entries}


def _short_name(entry: Entry) -> str:
    return (entry.member or entry.owner.rpartition(".")[2]).replace("__private_", "#")

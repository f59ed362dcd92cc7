"""A form of a JavaScript file that is equal for two files only if they are the same program."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from tree_sitter import Node

from ....core.languages.grammar import items, words
from ....core.languages.source import descendants, is_bare_string
from .scopes import Binding, Scopes, bound_by
from .syntax import CLASSES, FUNCTIONS, bare, has, leaves, part, string_value, text

Form = tuple[object, ...]

_READ_BY_TOOLS = re.compile(
    r"@(?:jsx\w*|\w+-environment[\w-]*|vite-ignore|ngInject|flow)\b|[@#]__[A-Z_]+__|\bwebpack[A-Z]\w+:|# source\w*URL="
)
_PUNCTUATION = words("; , comment")
_JUMPS = words("return_statement throw_statement break_statement continue_statement")
_BOUND_TO_THEIR_BLOCK = words("function_declaration generator_function_declaration using_declaration")
_GIVE_NAMES = words(
    "variable_declarator assignment_expression augmented_assignment_expression assignment_pattern"
    " object_assignment_pattern"
)


def normal_form(root: Node) -> Form:
    """Comments, layout, quotes, needless brackets and the names of local variables are left out."""
    scopes = Scopes(root)
    clashes = sum(map(scopes.clashes, set(scopes.of.values())))
    return (*pragmas(root), clashes, _literal_form(root) if scopes.is_dynamic else _Writer(root, scopes).form(root))


def pragmas(root: Node) -> list[str]:
    return [text(node) for node in descendants(root) if node.type == "comment" and _READ_BY_TOOLS.search(text(node))]


def is_module(root: Node, scopes: Scopes) -> bool:
    """The top-level names of any other file may be globals, which other scripts use."""
    declares = any(child.type in {"import_statement", "export_statement"} for child in root.children)
    return declares or bool(scopes.free & {"require", "module", "exports"})


def _literal_form(root: Node) -> Form:
    return (*map(text, leaves(root)), *(node.type for node in descendants(root) if node.type != "comment"))


class _Writer:
    def __init__(self, root: Node, scopes: Scopes) -> None:
        self._scopes = scopes
        self._is_module = is_module(root, scopes)
        self._numbers: dict[Binding, int] = {}
        self._kept = {"arguments", *_telling_names(root)}
        self._special: dict[str, Callable[[Node], Form | None]] = {
            "identifier": self._name,
            "shorthand_property_identifier": self._shorthand,
            "shorthand_property_identifier_pattern": self._shorthand,
            "pair": self._pair,
            "pair_pattern": self._pair,
            "parenthesized_expression": self._parenthesized,
            "member_expression": self._member,
            "subscript_expression": self._member,
            "binary_expression": self._comparison,
            "arrow_function": self._arrow,
            "string": _string,
            "template_string": _string,
            "number": _number,
        }

    def form(self, node: Node) -> Form:
        kind = node.type
        if (special := self._special.get(kind)) and (form := special(node)):
            return form
        if kind in {"program", "statement_block"}:
            return ("block", *(form for child in items(node) for form in self._statement(child)))
        if kind in {"variable_declaration", "lexical_declaration"}:
            return ("block", *self._statement(node))
        if not node.child_count or kind == "regex":
            return (kind, text(node))
        children = [child for child in node.children if child.type not in _PUNCTUATION or _marks_a_hole(child)]
        body = part(node, "body") if kind.endswith("_statement") else None
        return (kind, *(self._body(child) if child == body else self._child(node, child) for child in children))

    def _child(self, holder: Node, child: Node) -> Form:
        if holder.type == "for_in_statement" and child == part(holder, "kind"):
            return self._keyword(child.type, part(holder, "left"))
        return self.form(child)

    def _body(self, statement: Node) -> Form:
        return ("block", *self._statement(statement))

    def _statement(self, node: Node) -> Iterator[Form]:
        """Names are resolved by now, so a block that only limits their scope says nothing more."""
        if node.type == "statement_block" and not any(each.type in _BOUND_TO_THEIR_BLOCK for each in items(node)):
            for child in items(node):
                yield from (self.form(child),) if is_bare_string(child) else self._statement(child)
        elif node.type in {"variable_declaration", "lexical_declaration"}:
            for each in items(node):
                yield (self._keyword(node.children[0].type, part(each, "name")), self.form(each))
        elif node.type == "if_statement":
            yield from self._if(node)
        elif is_bare_string(node):
            yield ("directive", text(items(node)[0])[1:-1])
        elif node.type != "empty_statement":
            yield self.form(node)

    def _if(self, node: Node) -> Iterator[Form]:
        condition, then, *others = items(node)
        head = ("if", self.form(condition), self._body(then))
        otherwise = [form for other in others for form in self._statement(items(other)[0])]
        last = (items(then) or [then])[-1] if then.type == "statement_block" else then
        yield from (head, *otherwise) if last.type in _JUMPS else ((*head, *otherwise),)

    def _keyword(self, keyword: str, pattern: Node | None) -> Form:
        bindings = [self._scopes.of[name] for name in bound_by(pattern)]
        if any(each.scope.type == "program" and not self._is_module for each in bindings):
            return (keyword,)
        return tuple(map(self._scopes.kind_of, bindings))

    def _name(self, node: Node) -> Form:
        if not (binding := self._scopes.of.get(node)):
            return ("free", text(node))
        number = self._numbers.setdefault(binding, len(self._numbers))
        # Some frameworks inject by a parameter's name, and such names begin with `$`.
        shows = binding.scope.type == "program" or binding.name in self._kept or binding.name.startswith("$")
        return ("name", number, binding.name if shows or binding.kind in {"function", "class"} else "")

    def _shorthand(self, node: Node) -> Form:
        if text(node) == "__proto__":
            return (node.type, text(node), self._name(node))
        return ("pair", ("string", text(node)), self._name(node))

    def _pair(self, node: Node) -> Form:
        key, value = items(node)
        return (
            "pair",
            ("string", text(key)) if key.type == "property_identifier" else self.form(key),
            self.form(value),
        )

    def _parenthesized(self, node: Node) -> Form | None:
        inner = bare(node)
        ends_a_chain = inner.type.endswith(("member_expression", "subscript_expression", "call_expression"))
        is_target = node.parent is not None and part(node.parent, "left") == node and node.parent.type in _GIVE_NAMES
        return None if (ends_a_chain and "?." in text(inner)) or is_target else self.form(inner)

    def _member(self, node: Node) -> Form:
        owner, *_, key = items(node)
        name = ("string", text(key)) if key.type == "property_identifier" else None
        return ("member", self.form(owner), has(node, "optional_chain"), name or self.form(key))

    def _comparison(self, node: Node) -> Form | None:
        """Between two strings, `==` is `===`."""
        operator, sides = text(part(node, "operator")), items(node)
        if operator in {"==", "!=", "===", "!=="} and all(map(_is_surely_a_string, sides)):
            return ("strings", operator[:2], *map(self.form, sides))
        return None

    def _arrow(self, node: Node) -> Form:
        parameters, body = items(node)
        names = items(parameters) if parameters.type == "formal_parameters" else [parameters]
        head = ("arrow", has(node, "async"), *map(self.form, names))
        if body.type == "statement_block":
            return (*head, self.form(body))
        return (*head, ("block", ("return_statement", ("return", "return"), self.form(body))))


def _telling_names(root: Node) -> Iterator[str]:
    """Names that the running program can see, or whose scope depends on strict mode."""
    for node in descendants(root):
        holder = node.parent
        if holder is None:
            continue
        if node.type == "identifier" and holder.type.startswith("jsx_") and holder.type != "jsx_expression":
            yield text(node)
        elif node.type.endswith("function_declaration") and holder.parent and holder.parent.type not in FUNCTIONS:
            yield text(part(node, "name"))
        elif node.type in _GIVE_NAMES and (value := part(node, "value", "right")):
            if bare(value).type in FUNCTIONS | CLASSES and not part(bare(value), "name"):
                yield text(part(node, "name", "left"))
        elif node.type == "catch_clause" and re.search(r"\bvar\b", text(node)):
            yield text(part(node, "parameter"))


def _marks_a_hole(token: Node) -> bool:
    if token.type != "," or token.parent is None or token.parent.type not in {"array", "array_pattern"}:
        return False
    before = token.prev_sibling
    while before and before.type == "comment":
        before = before.prev_sibling
    return before is not None and before.type in {",", "["}


def _is_surely_a_string(node: Node) -> bool:
    return (node := bare(node)).type == "string" or (node.type == "unary_expression" and has(node, "typeof"))


def _string(node: Node) -> Form | None:
    holder = node.parent.type if node.parent else ""
    if holder == "jsx_attribute":
        return ("attribute", text(node)[1:-1])
    if has(node, "template_substitution"):
        return None
    return ("tagged", text(node)) if holder == "call_expression" else ("string", string_value(node))


def _number(node: Node) -> Form | None:
    written = text(node).replace("_", "")
    with suppress(ValueError, OverflowError):
        if not re.match(r"0\d", written):
            return ("number", float(int(written, 0) if re.match(r"0[xob]", written, re.I) else written))
    return None

"""Reports a function that now calls itself, which tests miss when they do not run it."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..languages.source import outward
from .case import WORD, Case
from .edit import Side, quote
from .tokens import CALLS, callee, words

_OPERATORS = {
    name: sign
    for pair in words("lt:< le:<= gt:> ge:>= add:+ sub:- mul:* mod:% truediv:/ and:& or:| xor:^ iadd:+= isub:-= ior:|=")
    for name, sign in [pair.split(":")]
}
# For each special method, the expressions that call it, with a space between their parts.
_PYTHON_FORMS = {
    **{name: rf"self {re.escape(sign)} .*" for name, sign in _OPERATORS.items()},
    **{name: rf"{name} \(self\)" for name in words("abs hash int float iter len next repr reversed str")},
    "eq": r"self == .*|.* == self",
    "ne": r"self != .*|.* != self",
    "bool": r"bool \(self\)|not self",
    "contains": r".* in self",
    "getitem": r"self \[.*\]",
    "call": r"self \(.*\)",
    "neg": r"- self",
}
_OPERATIONS = words(
    "call comparison_operator binary_operator not_operator unary_operator subscript augmented_assignment"
    " binary_expression attribute"
)


def new_recursion(case: Case) -> Iterator[str]:
    before = list(_recursions(case.old))
    after = list(_recursions(case.new))
    for name in dict.fromkeys(after):
        if after.count(name) > before.count(case.unrenamed(name)):
            yield f"makes {quote(name)} call itself"


def _recursions(side: Side) -> Iterator[str]:
    for node in side.nodes:
        if (node.type in CALLS or node.type in _OPERATIONS) and (function := _function_of(side, node)):
            name = side.name_of(function)
            if operator := function.child_by_field_name("operator"):
                if _uses_own_operator(side, node, function, operator):
                    yield f"operator {side.text(operator)}"
            elif name and (_calls(side, node, function, name) or _python_form(side, node, function, name)):
                yield name


def _function_of(side: Side, node: Node) -> Node | None:
    """A lambda counts where it is given a name."""
    named = (n for n in outward(node) if n.type == "lambda" and n.parent and n.parent.type == "assignment")
    return next(named, None) or side.function_of(node)


def _calls(side: Side, node: Node, function: Node, name: str) -> bool:
    called = callee(node) if node.type in CALLS and "creation" not in node.type else None
    if called is None or side.text(called) != name:
        return False
    receiver = side.body[node.start_byte : called.start_byte].decode(errors="replace").strip()
    if side.source and side.source.language.name in ("java", "csharp"):
        # A call with another number of arguments is to an overload.
        lists = node.child_by_field_name("arguments"), function.child_by_field_name("parameters")
        return receiver in ("", "this.") and len({n.named_child_count for n in lists if n}) == 1
    if own := function.child_by_field_name("receiver"):
        return receiver == side.text(own).strip("(").split()[0] + "."
    is_method = function.type == "method_definition" or re.match(r"[^(]*\( ?(?:self|cls)\b", side.text(function))
    return receiver in (("self.", "cls.", "this.") if is_method else ("",))


def _python_form(side: Side, node: Node, function: Node, name: str) -> bool:
    if node.type == "attribute":
        decorated = function.parent is not None and side.text(function.parent).startswith("@property")
        return decorated and side.text(node) == f"self.{name}"
    form = _PYTHON_FORMS.get(name.strip("_")) if name.startswith("__") else None
    parameters = function.child_by_field_name("parameters")
    if form is None or parameters is None or not (first := WORD.search(side.text(parameters))):
        return False
    return bool(re.fullmatch(form.replace("self", first[0]), " ".join(map(side.text, node.children))))


def _uses_own_operator(side: Side, node: Node, function: Node, operator: Node) -> bool:
    declared = function.child_by_field_name("parameters")
    names = {side.text(parameter).split()[-1] for parameter in declared.named_children} if declared else set[str]()
    parts = list(map(side.text, node.children))
    return node.type == "binary_expression" and parts[1] == side.text(operator) and not names.isdisjoint(parts)

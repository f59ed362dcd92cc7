"""What Python's names mean: which are undefined, closed, or called by an operator."""

import re
from collections.abc import Collection, Iterator, Sequence

from tree_sitter import Node

from ..grammar import words
from ..parts import Semantics
from ..source import WORD, Source, outward
from ..tokens import Token
from .formats import differ, fields
from .scopes import scan

_STAR_IMPORT = re.compile(rb"import\s*\*")
_OPERATORS = {
    name: sign
    for pair in words("lt:< le:<= gt:> ge:>= add:+ sub:- mul:* mod:% truediv:/ and:& or:| xor:^ iadd:+= isub:-= ior:|=")
    for name, sign in [pair.split(":")]
}
# For each special method, the expressions that call it, with a space between their parts.
_FORMS = {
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


class PythonSemantics(Semantics):
    implicit_calls = words(
        "comparison_operator binary_operator not_operator unary_operator subscript augmented_assignment attribute"
    )

    def compile_error(self, source: Source) -> tuple[str, int]:
        return scan(source).error, scan(source).line

    def undefined(
        self, old: Source, new: Source, removed: Sequence[Token], added: Sequence[Token], renamed: Collection[str]
    ) -> list[str]:
        is_unknown = scan(old).error or _STAR_IMPORT.search(new.body)
        return [] if is_unknown else sorted(scan(new).undefined - scan(old).undefined)

    def used_after_close(self, source: Source, nodes: Sequence[Node]) -> Iterator[str]:
        for target in (node for node in nodes if node.type == "as_pattern_target"):
            holder = next((n for n in outward(target) if n.type.endswith("_statement")), None)
            if holder and holder.type == "with_statement" and holder.parent:
                name = source.flat(target)
                rest = source.body[holder.end_byte : (source.function_of(holder) or holder.parent).end_byte]
                use = re.search(rb"(as\s+)?(?<![\w.])%b\b(\s*=(?!=))?" % re.escape(name.encode()), rest)
                if use and not any(use.groups()):
                    yield name

    def changes_format(self, old: Source, new: Source, before: Sequence[Node], after: Sequence[Node]) -> bool:
        was, now = fields(old, before), fields(new, after)
        return bool(was) and (len(was) != len(now) or any(map(differ, was, now)))

    def recursion(self, source: Source, node: Node) -> str:
        """A lambda counts where it is given a name."""
        named = (n for n in outward(node) if n.type == "lambda" and n.parent and n.parent.type == "assignment")
        if (function := next(named, None) or source.function_of(node)) is None:
            return ""
        name = source.name_of(function)
        return name if _calls_implicitly(source, node, function, name) else self.named_recursion(source, node, function)

    def is_own_call(self, source: Source, call: Node, function: Node, receiver: str) -> bool:
        is_method = re.match(r"[^(]*\( ?(?:self|cls)\b", source.flat(function))
        return receiver in (("self.", "cls.") if is_method else ("",))


def _calls_implicitly(source: Source, node: Node, function: Node, name: str) -> bool:
    if node.type == "attribute":
        decorated = function.parent is not None and source.flat(function.parent).startswith("@property")
        return decorated and source.flat(node) == f"self.{name}"
    form = _FORMS.get(name.strip("_")) if name.startswith("__") else None
    parameters = function.child_by_field_name("parameters")
    if form is None or parameters is None or not (first := WORD.search(source.flat(parameters))):
        return False
    return bool(re.fullmatch(form.replace("self", first[0]), " ".join(map(source.flat, node.children))))

"""What a token says about behaviour, in a form that two spellings of the same thing share."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from tree_sitter import Node

from ..languages.grammar import words
from ..languages.tokens import Token

Topic = Literal["call", "condition", "jump", "operator", "literal", "name", "type"]

JUMPS = words("return raise throw break continue goto")
_BRANCHES = {
    **dict.fromkeys(words("if elif unless when and && ?"), "if"),
    **dict.fromkeys(words("or || ?? ?:"), "or"),
    **dict.fromkeys(words("for foreach while"), "loop"),
    **{word: word for word in words("case try except catch finally with using lock synchronized defer assert")},
}
# A negation is left out here, and counted by `negations`.
_OPERATORS = {
    **dict.fromkeys(words("== === != !== <> is"), "=="),
    **dict.fromkeys(words("< >="), "<"),
    **dict.fromkeys(words("> <="), ">"),
    **dict.fromkeys(words("+ += ++"), "+"),
    **dict.fromkeys(words("- -= --"), "-"),
    **dict.fromkeys(words("not ! = := : ( ) else"), ""),
}
COMPARISONS = words("== < > in")
"""The keys of the operators that compare."""
_OTHER_BASE = re.compile(r"0x[\da-f]{1,32}|0o[0-7]{1,32}|0b[01]{1,64}", re.IGNORECASE)
_EFFECTS = words("await yield del delete go")
_EQUALITIES = words("== === != !== <> is")
_NEGATIVE = words("not ! != !== <> < <= isEmpty isBlank IsNullOrEmpty IsNullOrWhiteSpace isNull isNone noneMatch")
_FALSY = words("0 false False None null nil undefined Empty")


class Fact(NamedTuple):
    topic: Topic
    key: str
    token: Token

    @property
    def identity(self) -> tuple[str, str]:
        """A name and a string of the same text are one thing, as in `dict(a=1)` and `{"a": 1}`."""
        return ("value" if self.topic in ("literal", "name", "type") else self.topic), self.key


def facts(tokens: Iterable[Token]) -> Iterator[Fact]:
    for token in tokens:
        text = token.text
        match token.role:
            case "string":
                yield Fact("literal", text, token)
            case "literal":
                yield Fact("literal", str(int(text, 0)) if _OTHER_BASE.fullmatch(text) else text, token)
            case "call" | "name" | "type" if text.strip("_<>[](),.:|?"):
                yield Fact(token.role, text, token)
            case "operator" | "mark":
                yield from _keyword_facts(token)
            case _:
                pass


def _keyword_facts(token: Token) -> Iterator[Fact]:
    text = token.text
    if text in _BRANCHES and (text != "?" or token.role == "operator"):
        yield Fact("condition", _BRANCHES[text], token)
    elif text in JUMPS or text == "lambda":
        yield Fact("jump", "return" if text == "lambda" else text, token)
    elif text in _EFFECTS or token.role == "operator":
        key = _OPERATORS.get(text, text.removesuffix("="))
        if key:
            yield Fact("operator", key, token)
    if text in ("else", "elif") and token.role == "mark" and not _follows_jump(token.node):
        yield Fact("condition", "else", token)


def _follows_jump(keyword: Node | None) -> bool:
    """An `else` after a branch that always leaves says nothing."""
    clause = keyword and keyword.parent
    if clause is None:
        return False
    statement = clause.parent if clause.type.endswith("_clause") else clause
    return statement is not None and statement.type == "if_statement" and not open_branches(statement, clause)


def open_branches(statement: Node, until: Node) -> int:
    """How many branches of an `if`, before one of its clauses, may run on past their end."""
    earlier = [c for c in statement.named_children if c.type == "elif_clause" and c.start_byte < until.start_byte]
    return sum(not _ends_in_jump(branch.child_by_field_name("consequence")) for branch in (statement, *earlier))


def _ends_in_jump(node: Node | None) -> bool:
    while node is not None and node.type in ("block", "statement_block", "statement_list"):
        node = next((child for child in reversed(node.named_children) if not child.is_extra), None)
    return node is not None and is_jump(node)


def is_jump(statement: Node) -> bool:
    return statement.type.removesuffix("_statement").removesuffix("_expression") in JUMPS and statement.is_named


def negations(tokens: list[Token]) -> int:
    """Rewriting a test keeps this count odd or even, and inverting one does not.

    `not a == b` and `a != b` both count one. So do `size() == 0`, `size() < 1` and `isEmpty()`,
    and a choice that gives false first and true second.
    """
    results = (token.text.lower() for token in tokens if token.role == "literal" and _is_result(token.node))
    count = list(pairwise(results)).count(("false", "true"))
    texts = ["0" if token.role == "string" and not token.text else token.text for token in tokens]
    for index, token in enumerate(tokens):
        if token.role not in ("operator", "call"):
            continue
        left = tokens[index - 1] if index else token
        right = [text for text in texts[index + 1 : index + 3] if text != "not"]
        count += token.text in _NEGATIVE
        if token.text in _EQUALITIES:
            count += texts[index - 1] in _FALSY or bool(_FALSY.intersection(right[:1])) or right == ["-", "1"]
        elif token.text in ("<", "<=", ">", ">="):
            count += left.role == "literal" and right[:1] != ["0"] and _stands_alone(left)
    return count


def _stands_alone(left: Token) -> bool:
    """A literal that is the whole left side turns a comparison round."""
    return bool(left.node and left.node.parent and left.node.parent.child(0) == left.node)


def _is_result(literal: Node | None) -> bool:
    holder = literal and literal.parent
    if holder and holder.type in ("boolean_literal", "expression_list"):
        holder = holder.parent
    return holder is not None and holder.type in ("return_statement", "conditional_expression", "ternary_expression")

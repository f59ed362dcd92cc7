"""Reports calls, conditions, jumps, literals and operands that come or go without the rule explaining it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from ..languages.grammar import words
from ..languages.tokens import Stretch, Token
from ..model.rule import Aspect
from ..text.span import Span
from .case import Case
from .edit import TokenRun, quote
from .facts import COMPARISONS, Fact, Topic, facts, negations

_ASPECT: dict[Topic, tuple[Aspect, ...]] = {
    "call": ("calls",),
    "condition": ("conditions",),
    "jump": ("jumps",),
    "operator": (),
    "literal": ("literals",),
    "name": ("names",),
    "type": ("types", "names"),
}
_NOUN: dict[Topic, str] = {
    "call": "the call",
    "condition": "the condition or branch",
    "jump": "the jump",
    "operator": "the operator",
    "literal": "the literal",
    "name": "the operand",
    "type": "the type",
}
_NEUTRAL = words("0 1 true false True False None null nil undefined") | {""}
_RESOURCES = words("with using try finally close Close Dispose")
_FORMATTING = re.compile(r"%(?:\(\w+\))?[-#0+\d.*]*[a-zA-Z]|\{[^{}]*\}|[%{}]|\\(?!\w)")
# A longer span marks a whole construct, and says little about which of its tokens may change.
_SHORT_SPAN = 3
_SHOWN = 3


def changed_behaviour(case: Case) -> Iterator[str]:
    audit = _Audit(case)
    changes = [("removes", fact) for fact in audit.unexplained_removals()]
    changes += [("adds", fact) for fact in audit.unexplained_additions()]
    changes.sort(key=lambda change: list(_NOUN).index(change[1].topic))
    for verb, fact in changes[:_SHOWN]:
        text = f'"{fact.token.text}"' if fact.token.role == "string" else fact.token.text
        yield f"{verb} {_NOUN[fact.topic]} {quote(text)}"
    if not changes and not case.explains("negation") and audit.inverts():
        yield "inverts a condition"


class _Audit:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.old = list(facts(case.old.code))
        self.new = [fact._replace(key=case.renames.get(fact.key, fact.key)) for fact in facts(case.new.code)]
        self.before = Counter(fact.identity for fact in self.old)
        self.after = Counter(fact.identity for fact in self.new)

    def unexplained_removals(self) -> list[Fact]:
        return _beyond(self.before - self.after, self.old, [f for f in self.old if self._may_go(f)])

    def unexplained_additions(self) -> list[Fact]:
        return _beyond(self.after - self.before, self.new, [f for f in self.new if self._may_come(f)])

    def inverts(self) -> bool:
        kept = [token for token in self.case.old.code if token not in self.deleted]
        after = negations(self.case.new.code) % 2
        return after not in (negations(kept) % 2, negations(self.case.old.code) % 2)

    def _may_go(self, fact: Fact) -> bool:
        case = self.case
        if fact.token in self.deleted and (fact.topic != "call" or case.explains("dead-code")):
            return True
        if fact.topic == "literal" and any(fact.token.text == value for _, value in self.constants):
            return True
        if case.explains("inline") and fact.topic == "name" and fact.key in case.quoted:
            return True
        if case.explains("copies") and case.old.line(case.old.line_at(fact.token.start)) in self.new_lines:
            return True
        named = not case.known and (fact.token in self.in_span or self._is_mentioned(fact))
        return named or self._may_change(fact, self.after)

    def _may_come(self, fact: Fact) -> bool:
        case = self.case
        if fact.topic not in ("call", "jump") and not case.known and fact.token in self.in_span:
            return True
        if fact.topic in ("name", "type") and any(fact.key == name for name, _ in self.constants):
            return True
        if fact.topic == "type" and self.constants:
            return True
        if case.explains("structure") and fact.topic == "name":
            return True
        if case.explains("structure", "empty") and fact.key in self.defined:
            return True
        return self._is_mentioned(fact) or self._may_change(fact, self.before)

    def _may_change(self, fact: Fact, other_side: Counter[tuple[str, str]]) -> bool:
        case = self.case
        if case.explains(*_ASPECT[fact.topic]) or fact.token.text in case.terms:
            return True
        familiar = other_side[fact.identity] or (fact.topic == "literal" and fact.key in _NEUTRAL and not self.trades)
        compares = fact.topic == "operator" and fact.key in COMPARISONS
        if (familiar or compares) and case.explains("rewrite") and fact.topic not in ("condition", "jump"):
            return True
        if case.explains("resources") and (fact.token.text in _RESOURCES or (familiar and fact.topic == "name")):
            return True
        return fact.token.role == "string" and self.same_wording

    def _is_mentioned(self, fact: Fact) -> bool:
        """Keywords are also English words, so they count only in quotes."""
        is_word = fact.topic in ("call", "name", "type", "literal")
        return fact.token.text in (self.case.mentioned if is_word else self.case.quoted)

    @cached_property
    def trades(self) -> bool:
        """One neutral literal went and another came, as when 0 becomes 1."""
        surpluses = (self.before - self.after, self.after - self.before)
        return all(any(key in _NEUTRAL for _, key in surplus) for surplus in surpluses)

    @cached_property
    def new_lines(self) -> set[str]:
        return {line.decode(errors="replace").strip() for line in self.case.new.lines}

    @cached_property
    def same_wording(self) -> bool:
        sides = (self.case.old.code, self.case.new.code)
        texts = ("".join(token.text for token in tokens if token.role == "string") for tokens in sides)
        return self.case.explains("strings") and len({_FORMATTING.sub("", text) for text in texts}) == 1

    @cached_property
    def deleted(self) -> set[Token]:
        """Flagged code that is gone with nothing in its place, where the rule asks for that."""
        if not self.case.explains("removal"):
            return set()
        return {
            token
            for span, (start, end) in zip(self.case.spans, self.case.statements, strict=True)
            for run in self.case.edit.runs
            if _meets(run.at, self.case.stretch(span)) and not any(facts(run.new))
            for token in run.old
            if start <= token.start < end
        }

    @cached_property
    def in_span(self) -> set[Token]:
        """The old tokens inside the flagged spans, and the new ones that replace them."""
        short = (s if s.end_line - s.line < _SHORT_SPAN else Span(s.line, s.line, s.column) for s in self.case.spans)
        found: set[Token] = set()
        for start, end in map(self.case.stretch, short):
            found.update(self.case.old.code_between(start, end))
            found.update(token for run in self.case.edit.runs if _within(run, start, end) for token in run.new)
        return found

    @cached_property
    def constants(self) -> set[tuple[str, str]]:
        """Each name that stands in for a literal, where the file defines it as that literal."""
        body = self.case.new.body.decode(errors="replace")
        return {
            (new.text, old.text)
            for run in self.case.edit.runs
            for old in run.old[-1:]
            if old.role in ("string", "literal")
            for new in run.new[-1:]
            if new.role == "name"
            and re.search(
                rf"\b{re.escape(new.text)}\b[^=\n]*=\s*\w?[\"'`]?{re.escape(old.text)}[\"'`]?\s*(?:[;#/]|$)",
                body,
                re.MULTILINE,
            )
        }

    @cached_property
    def defined(self) -> set[str]:
        """The functions that the changed lines define."""
        return set(map(self.case.new.name_of, self.case.new.functions))


def _beyond(surplus: Counter[tuple[str, str]], side: list[Fact], explained: list[Fact]) -> list[Fact]:
    """One fact for each identity of which more came or went than is explained."""
    left = surplus - Counter(fact.identity for fact in explained)
    excused = set(explained)
    return list({fact.identity: fact for fact in side if left[fact.identity] and fact not in excused}.values())


def _meets(one: Stretch, other: Stretch) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def _within(run: TokenRun, start: int, end: int) -> bool:
    return start <= run.at[0] and run.at[1] <= end if run.old else _meets(run.at, (start, end))

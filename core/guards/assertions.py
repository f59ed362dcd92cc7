"""Reports a test that may check less than it did. Comparing cannot tell, since both versions of a test pass."""

import re
from collections import Counter
from collections.abc import Iterator

from ..languages.grammar import words
from ..languages.source import WORD, outward
from .case import Case
from .edit import Side, quote
from .testing import is_assertion, is_test_file

# What each spelling asks of its operands. A call goes by its name without `assert` or `toBe`.
_CLAIMS = {
    spelling: claims.split()
    for claims, spellings in {
        "": "true ok error that expect",
        "not": "not ! false",
        "equal": "== equal equals areequal",
        "not equal": "!= notequal notequals arenotequal",
        "equal same": "is === same",
        "not equal same": "!== isnot notsame",
        "equal same null": "isnone isnull null undefined",
        "not equal same null": "isnotnone isnotnull notnull",
        "in": "in",
        "not in": "notin",
        "less": "< > less greater",
        "at-most": "<= >= lessequal greaterequal",
        "or": "or ||",
    }.items()
    for spelling in spellings.split()
}
_ASSERTING = re.compile(r"(?:assert(?:ion)?_?|Assert(?:ion)?|toBe)(\w*)|(equals|(?:Are)?(?:Not)?Equal)")
_NULLS = words("None null nil undefined")
_FRAMEWORKS = words("self pytest Assert Assertions")
_EXCUSES = words("xfail skipif skipIf skipUnless skipTest")
"""A test is stricter without these."""
_FIELD = re.compile(r"%[-#0+\d.]*[a-z]|\{[^{}]*\}")


def weaker_test(case: Case) -> Iterator[str]:
    old, new = case.old, case.new
    lost = _operands(case, old, "call") - _operands(case, new, "call") - case.mentioned - _EXCUSES
    if line := _rewritten_assertion(case):
        was, now = _claims(case, old), _claims(case, new)
        is_looser = now.pop("same", 0) < was.pop("same", 0) or was != now
        had, has = (_operands(case, side, "call", "name", "type", "literal", "string") for side in (old, new))
        gained = _operands(case, new, "call", "literal", "string") - had - case.mentioned
        if is_looser or gained or had - has - case.quoted - (_operands(case, old, "call") & case.mentioned):
            yield f"changes the assertion {quote(old.line(line))}"
    elif lost and is_test_file(case.change.path):
        yield f"leaves a test without its call of {quote(min(lost))}"


def _claims(case: Case, side: Side) -> Counter[str]:
    claims: Counter[str] = Counter()
    for token in side.code:
        if token.role == "operator":
            claims.update(_CLAIMS.get(token.text, ()))
        elif token.role == "call" and (found := _ASSERTING.fullmatch(token.text)):
            claims.update(_CLAIMS.get(name := (found[1] or found[2] or "true").lower(), [name]))
        elif token.role == "literal" and token.text in _NULLS:
            claims["null"] += 1
        elif token.role == "literal" and token.text in ("true", "false") and case.language.surface.has_compiler:
            # With types, to equal `true` is just to be true.
            claims.update({"equal": -1, "not": token.text == "false"})
    claims["not"] %= 2
    return claims


def _operands(case: Case, side: Side, *roles: str) -> set[str]:
    """Word by word, and by their old names, so that `dict(a=1)` has those of `{"a": 1}`."""
    texts = (
        _FIELD.sub(" ", token.text) if token.role == "string" else token.text
        for token in side.code
        if token.role in roles and not _ASSERTING.fullmatch(token.text)
    )
    found = {word for text in texts for word in WORD.findall(case.unrenamed(text) if side is case.new else text)}
    return found - _FRAMEWORKS - _NULLS - (words("true false") if case.language.surface.has_compiler else words(""))


def _rewritten_assertion(case: Case) -> int:
    """The line on which it starts, or 0."""
    old, new_lines = case.old, set(map(case.new.line, case.new.changed))
    for run in case.edit.runs:
        is_renamed = [token.text for token in run.old] == [case.unrenamed(token.text) for token in run.new]
        if not is_renamed and (run.old or old.line_at(run.at[0]) in old.changed):
            line = _statement_start(old, run.at[0])
            only_indented = old.line_at(run.at[0]) == line and old.line(line) in new_lines
            if is_assertion(case, old.line(line)) and not only_indented:
                return line
    return 0


def _statement_start(side: Side, offset: int) -> int:
    if source := side.source:
        holders = outward(source.root.descendant_for_byte_range(offset, offset))
        statement = next((n for n in holders if n.parent and n.parent.type in source.grammar.blocks), None)
        offset = statement.start_byte if statement else offset
    return side.line_at(offset)

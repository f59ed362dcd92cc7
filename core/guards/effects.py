"""Whether an edit may make code do something that it did not do before."""

from collections import Counter

from ..languages import parse
from ..model.finding import Finding
from .case import Case
from .change import FileEdit
from .edit import quote
from .facts import facts
from .flow import changed_flow
from .imports import new_imports


def new_effect(path: str, before: bytes, after: bytes) -> str:
    """No rule excuses anything here: an old call with a new operand, or with its condition gone, can do new harm."""
    if before == after:
        return ""
    if not parse(path, after):
        return "is in a language whose effects cannot be read"
    case = Case(FileEdit(path, before, after, (Finding("effects", "", path),)), frozenset())
    old, new = (list(facts(side.code)) for side in (case.old, case.new))
    had, has = (Counter(fact.identity for fact in side) for side in (old, new))
    gained = [fact for fact in new if has[fact.identity] > had[fact.identity] and fact.topic != "operator"]
    lost = [fact for fact in old if had[fact.identity] > has[fact.identity] and fact.topic in ("condition", "jump")]
    if gained:
        return f"adds {quote(min(gained, key=lambda fact: fact.topic != 'call').token.text)}"
    if lost:
        return f"removes {quote(lost[0].token.text)}"
    return next(iter((*new_imports(case), *changed_flow(case))), "")

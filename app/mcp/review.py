"""Puts parked fixes and findings before the person. An answer covers only what was shown."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from ...core.errors import UserError
from ...core.model.run import Verdict
from ...core.text.wording import count, one_line, printable
from ..operations.bugs.answers import question_meant
from ..operations.common.place import Place
from ..operations.recovery.answers import Selection, choose, leave_answer
from ..operations.review.waiting import waiting
from ..reports.phrases import difference_text, evidence_phrase
from ..results.details import FindingDetail, FixDetail
from .bugs import described
from .calls import Call, Elicitation, Json, Reply

Item = FixDetail | FindingDetail

_ITEMS_A_FORM = 10
_LONGEST_TEXT = 12_000


def review_question(place: Place, run: str, asked: set[str], then: Callable[[Call, bool], Reply]) -> Elicitation | None:
    """About items not yet in `asked`. `then` learns whether the person answered any."""
    inbox = waiting(place, run)
    unasked = [each for each in (*inbox.fixes, *inbox.findings) if f"{run} {each.id}" not in asked]
    shown, text = _fitting(unasked[:_ITEMS_A_FORM])
    if not shown:
        return None
    fields = {each.id: _field(number, each) for number, each in enumerate(shown, 1)}

    def answered(call: Call, values: Json) -> Reply:
        given = {key: values[key] for key, field in fields.items() if values.get(key) in field["enum"][:-1]}
        # Whoever closes the form is not shown the next one.
        asked.update(f"{run} {each.id}" for each in (shown if values else unasked))
        for key, verdict in given.items():
            with suppress(UserError):  # Someone else may have answered meanwhile.
                leave_answer(place, verdict, Selection((key,)), "", run)
        return then(call, bool(given))

    return Elicitation(f"Run {run} waits for you on {count(len(unasked), 'item')}.\n\n{text}", fields, answered)


def fixes_to_approve(place: Place, arguments: Json) -> tuple[str, Json]:
    """What `approve` would approve, and arguments that name just that."""
    selection = Selection.typed(arguments.get("ids"), arguments.get("rule"), arguments.get("path"), "all" in arguments)
    place_arguments = {key: arguments[key] for key in arguments.keys() & {"repo", "project", "state"}}
    if asked := question_meant(place, "approve", selection, arguments.get("run")):
        return described(asked), place_arguments | {"ids": [asked.id], "run": asked.run}
    with place.store(arguments.get("run")) as store:
        chosen = {entry.fix or entry.id for entry in choose(*store.snapshot(), "approve", selection, store.run.folder)}
    inbox = waiting(place, store.run.id)
    items = [each for each in (*inbox.fixes, *inbox.findings) if each.id in chosen]
    shown, text = _fitting(items)
    if not shown:
        raise UserError("All that you named has been answered already. See sonar_remedy_status.")
    rest = f"\n\nYour answer covers these, and not the other {len(items) - len(shown):,}." * (shown != items)
    return text + rest, place_arguments | {"ids": [each.id for each in shown], "run": inbox.run}


def _field(number: int, item: Item) -> Json:
    verdicts: list[Verdict] = ["approve" if isinstance(item, FixDetail) else "dismiss", "reject"]
    return {"type": "string", "title": _title(number, item), "enum": [*verdicts, "later"], "default": "later"}


def _title(number: int, item: Item) -> str:
    rules, paths = (item.rules, item.paths) if isinstance(item, FixDetail) else ([item.rule], [item.place])
    return one_line(f"{number}. {', '.join(rules)} in {', '.join(paths)}", 200)


def _fitting(items: Sequence[Item]) -> tuple[list[Item], str]:
    texts: list[str] = []
    for number, item in enumerate(items, 1):
        text = f"{_title(number, item)}\n{_described(item)}"
        if texts and sum(map(len, texts)) + len(text) > _LONGEST_TEXT:
            break
        texts.append(text)
    whole = "\n\n".join(texts)
    if sum(map(len, texts)) > _LONGEST_TEXT:
        whole = f"{whole[:_LONGEST_TEXT]}\nTHIS IS CUT SHORT. Read all of it with `sonarremedy review`."
    return list(items[: len(texts)]), "\n".join(map(printable, whole.split("\n")))


def _described(item: Item) -> str:
    if isinstance(item, FindingDetail):
        return f"{one_line(item.message, 300)}\nThere is no fix: {one_line(item.reason, 600)}"
    risks = "".join(f"Risk: {one_line(risk, 300)}\n" for risk in item.risks)
    difference = f"{difference_text(item.difference)}\n" if item.difference else ""
    return f"{risks}{difference}Evidence: {evidence_phrase(item)}\nTo prove: {item.to_prove}\n{item.diff}"

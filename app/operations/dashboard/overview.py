"""Runs as a dashboard shows them: progress, findings by rule and folder, and each finding's history."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel

from ....agents.state.heartbeat import SAMPLE
from ....core.errors import Unknown, UserError
from ....core.model.entry import OUTCOMES, Entry, Outcome
from ....core.model.fix import Fix
from ....core.model.run import Run, RunKind, Status
from ....core.tasks.bug import Bug
from ....tools.store.store import FOLLOWED, Event, Store, runs
from ...reports.phrases import gate_rows
from ...results.details import FindingDetail, FixDetail
from ...results.summary import Counts, Summary
from ..common.place import Place
from ..status.summary import status

_GROUPS = 50
_STOP_SECONDS = 15


class RunLine(BaseModel):
    run: str
    kind: RunKind
    status: Status
    created: float
    title: str
    findings: Counts


class FindingGroup(BaseModel):
    name: str
    findings: Counts


class Sample(BaseModel):
    at: float
    left: int
    """In scope, and not fixed or dismissed."""
    pending: int


class Overview(Summary):
    created: float
    checks: list[str]
    models: list[str]
    activity: dict[str, str]
    samples: list[Sample]
    rules: list[FindingGroup]
    folders: list[FindingGroup]
    gate_rows: list[tuple[str, str, str, str]]


class FindingPage(BaseModel):
    total: int
    findings: list[FindingDetail]


class FindingHistory(BaseModel):
    finding: FindingDetail
    fix: FixDetail | None
    events: list[Event]


@dataclass(frozen=True)
class FindingFilter:
    outcome: Outcome | None = None
    rule: str | None = None
    folder: str | None = None
    search: str = ""


def is_at_work(place: Place, run: Run) -> bool:
    return run.status == "running" and place.state.busy(run.lock)


def list_runs(place: Place) -> list[RunLine]:
    with place.database() as database:
        stores = [Store(database, run) for run in runs(database, FOLLOWED) if place.owns(run)]
        return [
            RunLine(
                run=(run := store.run).id,
                kind=run.kind,
                status="interrupted" if run.status == "running" and not is_at_work(place, run) else run.status,
                created=run.created,
                title=store.task(Bug).title
                if run.kind == "bugfix"
                else f"Recovery of {run.start_branch or run.base[:8]}",
                findings=Counts.of(store.outcomes()),
            )
            for store in stores
        ]


def overview(place: Place, run: str) -> Overview:
    summary = status(place, run)
    with place.store(run) as store:
        entries, heartbeat, samples = [e for e in store.entries() if e.counted], store.heartbeat(), store.texts(SAMPLE)
    settings = store.run.settings
    return Overview(
        **dict(summary),
        created=store.run.created,
        checks=[*settings.get("check", []), *settings.get("final_check", [])],
        models=settings.get("model", []),
        activity=heartbeat.activity if heartbeat and summary.status == "running" else {},
        samples=[_sample(at, Counter(json.loads(text))) for at, text in samples],
        rules=_grouped(entries, lambda entry: entry.finding.rule),
        folders=_grouped(entries, _folder_of),
        gate_rows=gate_rows(summary.gate),
    )


def _sample(at: float, outcomes: Counter[str]) -> Sample:
    left = sum(outcomes[each] for each in ("pending", "blocked", "deferred", "failed"))
    return Sample(at=at, left=left, pending=outcomes["pending"])


def _folder_of(entry: Entry) -> str:
    return entry.finding.path.rpartition("/")[0] or "."


def _grouped(entries: list[Entry], key: Callable[[Entry], str]) -> list[FindingGroup]:
    """The largest."""
    groups: defaultdict[str, Counter[Outcome]] = defaultdict(Counter)
    for entry in entries:
        groups[key(entry)][entry.outcome] += 1
    largest = sorted(groups.items(), key=lambda item: (-item[1].total(), item[0]))[:_GROUPS]
    return [
        FindingGroup(name=name, findings=Counts.of({each: own[each] for each in OUTCOMES})) for name, own in largest
    ]


def findings(place: Place, run: str, wanted: FindingFilter, offset: int, limit: int) -> FindingPage:
    with place.store(run) as store, store.database.transaction(writing=False):
        found = [
            entry
            for entry in (store.entries_that_are(wanted.outcome) if wanted.outcome else store.entries())
            if entry.counted
            and wanted.rule in (None, entry.finding.rule)
            and wanted.folder in (None, _folder_of(entry))
            and wanted.search.lower() in f"{entry.finding.rule} {entry.finding.path} {entry.finding.message}".lower()
        ]
        page = sorted(found, key=lambda entry: (entry.finding.path, entry.line, entry.id))[offset : offset + limit]
        fixes = {fix.id: fix for fix in store.by_id(Fix, [entry.fix for entry in page])}
    return FindingPage(total=len(found), findings=[FindingDetail.of(entry, fixes) for entry in page])


def fix_detail(store: Store, fix: Fix) -> FixDetail:
    entries = {entry.id: entry for entry in store.by_id(Entry, fix.findings)}
    holders = {each.id: each for each in store.by_id(Fix, [entry.fix for entry in entries.values()])}
    return FixDetail.of(fix, entries, holders)


def history(place: Place, run: str, finding: str) -> FindingHistory:
    with place.store(run) as store, store.database.transaction(writing=False):
        if not (found := store.by_id(Entry, [finding])):
            raise Unknown(f"Run {run} has no finding {finding[:100]}.")
        fixes = {fix.id: fix for fix in store.by_id(Fix, [found[0].fix])}
        fix = next((fix_detail(store, each) for each in fixes.values()), None)
        return FindingHistory(finding=FindingDetail.of(found[0], fixes), fix=fix, events=store.history(found[0].id))


def stop_run(place: Place, run: str) -> None:
    """Wherever it was started. It ends as after Ctrl-C."""
    with place.store(run, FOLLOWED) as store:
        if not is_at_work(place, store.run):
            raise UserError(f"Run {run} is not at work.")
        until = time.monotonic() + _STOP_SECONDS
        while is_at_work(place, store.run) and time.monotonic() < until:
            store.ask_to_stop()  # Again, since a run that is only starting clears an old request.
            time.sleep(0.2)
            if not (found := [each for each in runs(store.database, FOLLOWED) if each.id == store.run.id]):
                return  # One that had read no findings leaves nothing behind.
            store.run = found[0]

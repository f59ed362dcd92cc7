"""How a run stands. It is read from counts, so it is as quick for a large run as for a small one."""

import time
from dataclasses import asdict

from pydantic import BaseModel

from ....core.model.entry import Outcome
from ....core.model.quality_gate import Condition
from ....core.model.run import EXIT_CODES, Spend, Status, Steps
from ....tools.store.store import Store
from ..common.place import Place


class Counts(BaseModel):
    """The seven outcomes add up to `total`."""

    total: int
    fixed: int
    pending: int
    blocked: int
    deferred: int
    failed: int
    dismissed: int
    skipped: int

    @classmethod
    def of(cls, outcomes: dict[Outcome, int]) -> "Counts":
        return cls(total=sum(outcomes.values()), **outcomes)


class Spent(BaseModel):
    requests: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """Dollars. None if a request had no known price."""

    @classmethod
    def of(cls, spend: Spend) -> "Spent":
        cost = None if spend.unpriced_requests else round(spend.cost, 6)
        return cls(
            requests=spend.requests, input_tokens=spend.input_tokens, output_tokens=spend.output_tokens, cost=cost
        )


class WaitingJob(BaseModel):
    job_id: str
    path: str
    job_path: str
    proposal_path: str


class GateCondition(BaseModel):
    metric: str
    comparator: str
    threshold: float
    before: float | None
    after: float | None
    basis: str
    """How `after` is known."""
    passes_before: bool | None
    passes_after: bool | None
    """None where Sonar would not judge it."""

    @classmethod
    def of(cls, condition: Condition) -> "GateCondition":
        before, after = (
            None if each is None else not condition.fails_at(each) for each in (condition.before, condition.after)
        )
        return cls(**asdict(condition), passes_before=before, passes_after=after)


class Summary(BaseModel):
    run: str | None
    status: Status
    branch: str | None
    next: str | None
    findings: Counts
    message: str = ""
    notes: list[str] = []
    parked: int = 0
    """Fixes that wait for a person."""
    provisional: int = 0
    """Fixes that wait for the final check."""
    spend: Spent = Spent(requests=0, input_tokens=0, output_tokens=0, cost=0)
    eta_seconds: int | None = None
    jobs: list[WaitingJob] = []
    proposed: list[str] = []
    """Jobs whose proposal `run` has recorded."""
    expired: list[str] = []
    """Jobs whose lease has run out."""
    sonar_confirmed: int | None = None
    """Fixed findings. None without a live project."""
    gate: list[GateCondition] = []
    repository: str | None = None
    """In a fleet."""

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]


def status(place: Place, run: str | None = None) -> Summary:
    with place.store(run) as store:
        if store.run.status == "running" and not place.state.busy():
            store.run.status, store.run.message = "interrupted", "The run stopped before its end. Nothing is lost."
        return place.amend(summarise(place, store), store)


def summarise(place: Place, store: Store) -> Summary:
    run, spend, states = store.run, store.spend(), store.fix_states()
    counts = Counts.of(store.outcomes())
    settled = counts.fixed + counts.blocked + counts.deferred + counts.failed
    working = run.status in ("running", "interrupted", "budget_spent") and settled and run.work_seconds
    leases, now = store.leases(), time.time()
    waiting = (lease for lease in leases if not lease.proposal and not lease.expired(now))
    folders = {lease: place.state.job_folder(run.id, lease.job) for lease in waiting}
    return Summary(
        run=run.id,
        status=run.status,
        branch=run.branch if run.published else None,
        next=_next_step(place, store, counts, states.get("proven", 0)),
        findings=counts,
        message=run.message,
        notes=run.notes,
        parked=states.get("parked", 0),
        provisional=run.provisional,
        spend=Spent.of(spend),
        eta_seconds=round(run.work_seconds * counts.pending / settled) if working else None,
        sonar_confirmed=run.sonar.confirmed if run.sonar else None,
        gate=list(map(GateCondition.of, run.sonar.gate if run.sonar else ())),
        proposed=[lease.job for lease in leases if lease.proposal],
        expired=[lease.job for lease in leases if lease.expired(now)],
        jobs=[
            WaitingJob(
                job_id=lease.job,
                path=lease.path,
                job_path=str(folder / "job.json"),
                proposal_path=str(folder / "proposal.json"),
            )
            for lease, folder in folders.items()
        ],
    )


def _single_step(store: Store, steps: Steps) -> tuple[str, ...]:
    leases, now = store.leases(), time.time()
    if any(lease.expired(now) for lease in leases):
        return ("reconcile", "--execute")
    ready = any(lease.proposal for lease in leases) or (steps.ready and not leases)
    bound = store.run.settings.get("check")
    if ready or (bound and store.run.status != "awaiting_proposals"):
        return ("integrate", "--execute") if bound else ("configure", "--checks", "FILE")
    return ("run", "--resume", "--execute") if leases else ("run", "--execute")


def _next_step(place: Place, store: Store, counts: Counts, proven: int) -> str | None:
    run = store.run
    which = () if store.is_latest() else ("--run", run.id)
    if run.status == "running":
        return place.command("status", *which)
    if run.steps and run.imported is None and (run.status in ("awaiting_proposals", "interrupted") or run.obstacle):
        return place.command(*_single_step(store, run.steps), *which)
    if counts.blocked and not run.obstacle and run.status != "interrupted":
        return place.command("review", *which)
    if run.status == "re_scan_required" and proven and not run.landed:
        return place.command("land", *which)
    if run.status not in ("done", "impossible"):
        return place.command("recover", "--run", run.id, "--execute")
    if proven and not run.landed:
        return place.command("land", *which)
    return place.command("report", *which) if run.status == "impossible" else None

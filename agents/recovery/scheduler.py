"""Keeps the workers and the integrator busy at the same time, an epoch at a time."""

import asyncio
import time
from collections.abc import Generator
from contextlib import contextmanager

from ...core.errors import Blocked, UserError
from ...core.model.job import Job
from ...tools.fleet.pool import FleetPool
from ...tools.llm.budget import Budget, BudgetSpent
from ...tools.llm.client import Answering, Model, ModelUnusable
from ...tools.llm.command import CommandModel
from ..delivery.branch import publish_branch
from ..state.session import Session
from .answers import carry_out_answers
from .integrator import Integrator
from .planner import Planner
from .retry_policy import give_up_hopeless
from .worker import ask_model, use_own_fixes

_EPOCH_JOBS_A_WORKER = 256
_SMALLEST_BACKLOG = 1000
_ANSWER_POLL_SECONDS = 0.5


def model_of(session: Session, budget: Budget) -> Answering | None:
    settings = session.settings
    if settings.model_command:
        session.shell.sandbox.grants.require_model_command(settings.model_command)
        return CommandModel(settings, budget, session.secrets, session.checkout.project, session.worktree.path)
    return Model(settings, budget, session.secrets) if settings.model else None


class Scheduler:
    def __init__(self, session: Session, may_spend: bool) -> None:
        settings, store = session.settings, session.store
        pool = FleetPool(store.database) if store.database.scope else None
        self.budget = Budget(store.spend(), store.save_spend, settings, pool)
        self.stopped_by: Blocked | BudgetSpent | ModelUnusable | None = None
        self.may_spend = may_spend
        self._session = session
        self._model = model_of(session, self.budget) if may_spend else None
        self._planner = Planner(session, with_model=self._model is not None)
        self._integrator = Integrator(session)
        self._proving: asyncio.Task[None] | None = None
        self._quota = _EPOCH_JOBS_A_WORKER * settings.workers
        self._clock = time.monotonic()

    @property
    def blocked(self) -> bool:
        return isinstance(self.stopped_by, Blocked)

    @contextmanager
    def unless_blocked(self) -> Generator[None]:
        """Whatever needs fixing by a person stops all work."""
        try:
            yield
        except Blocked as blocked:
            self.stopped_by = blocked

    @contextmanager
    def asking_sonar(self) -> Generator[None]:
        """A person's answer or a landing goes through without Sonar, whose word can come later."""
        try:
            yield
        except (UserError, Blocked) as error:
            if self.may_spend:
                raise
            self._session.say(f"Going on without Sonar. {error}")

    def begin_epoch(self) -> bool:
        """Whether there is anything to do."""
        self._quota, self._clock = _EPOCH_JOBS_A_WORKER * self._session.settings.workers, time.monotonic()
        if not self._proving and not self.blocked:
            carry_out_answers(self._session)
        return not self._idle()

    def _idle(self) -> bool:
        if self._planner.out or self._proving:
            return False
        return self.blocked or not (self._session.ledger.staged or self._planner.has_work())

    def _backlog_full(self) -> bool:
        """Workers run ahead of the checks, but not so far that a blocked run would waste much."""
        baseline, workers = self._session.run.baseline, self._session.settings.workers
        limit = max(_SMALLEST_BACKLOG, 12 * workers * (baseline.seconds if baseline else 0))
        return len(self._session.ledger.staged) >= limit

    async def work(self, name: str) -> None:
        session = self._session
        while self._quota > 0 and not self._idle() and not self.blocked:
            if self._backlog_full() or not (job := self._planner.take()):
                await session.wait()
                continue
            self._quota -= 1
            session.activity[name] = job.path
            try:
                await self._do(job)
            finally:
                del session.activity[name]
                self._planner.give_back(job)
                session.wake()

    async def _do(self, job: Job) -> None:
        if job.own_fixes:
            use_own_fixes(self._session, job)
            await asyncio.sleep(0)
        elif self._model and not give_up_hopeless(self._session, job):
            try:
                await ask_model(self._session, self._model, job)
            except (BudgetSpent, ModelUnusable) as stop:
                # What has been paid for is still proven.
                self.stopped_by, self._planner.with_model = self.stopped_by or stop, False

    async def integrate(self) -> None:
        """Returns when the epoch's workers have. A batch that is being proven then carries on into the next epoch."""
        session = self._session
        while True:
            if self._proving and self._proving.done():
                self._proving, finished = None, self._proving
                with self.unless_blocked():
                    finished.result()
                self._clock_in()
                session.wake()
            if not self._proving and not self.blocked:
                self._start_batch()
            if self._idle() or (self._quota <= 0 and not self._planner.out):
                return session.wake()
            await session.wait(_ANSWER_POLL_SECONDS)

    def _start_batch(self) -> None:
        session = self._session
        answered = carry_out_answers(session)
        more_coming = bool(self._planner.out) or (self._planner.has_work() and not self._backlog_full())
        if batch := self._integrator.next_batch(more_coming):
            self._proving = asyncio.create_task(self._integrator.integrate(batch))
        elif answered:
            self._proving = asyncio.create_task(publish_branch(session))
        if self._proving:
            self._proving.add_done_callback(lambda _: session.wake())

    def _clock_in(self) -> None:
        self._session.run.work_seconds += time.monotonic() - self._clock
        self._clock = time.monotonic()
        self._session.store.save_run()

    async def stop(self) -> None:
        if self._proving:
            self._proving.cancel()
            await asyncio.gather(self._proving, return_exceptions=True)
            self._proving = None

"""Turns, fencing and the shared budget, on each kind of database."""

import asyncio
import threading
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from sonarremedy.core.model.fleet import Limits, Order
from sonarremedy.core.model.run import Run, Spend
from sonarremedy.core.model.settings import Settings
from sonarremedy.tools.fleet import heartbeats
from sonarremedy.tools.fleet.address import FleetAddress
from sonarremedy.tools.fleet.budget import allowance_of, changing_allowance, held
from sonarremedy.tools.fleet.pool import FleetPool
from sonarremedy.tools.fleet.repositories import Fenced, Roster
from sonarremedy.tools.llm.budget import Budget, BudgetSpent, Price
from sonarremedy.tools.llm.client import ModelUnusable
from sonarremedy.tools.store.store import Store, runs

DOLLAR_A_THOUSAND = Price(0.001, 0.001)


@pytest.fixture
def rosters(database_url):
    with ExitStack() as stack:
        yield lambda: Roster(stack.enter_context(closing(FleetAddress.find(database_url).open(create=True))))


def turn_at(roster, name, holder="worker-a/1"):
    key = roster.add(Order(f"https://example.com/{name}.git")).key
    assert roster.claim(key, holder)
    roster.bind(key, holder)
    return key


def budget_of(rosters, name):
    turn_at(roster := rosters(), name)
    return Budget(Spend(), lambda _: None, Settings(), FleetPool(roster.database))


def limit(roster, **limits):
    with changing_allowance(roster.database) as allowance:
        allowance.limits = Limits(**limits)


def test_of_workers_that_claim_at_once_one_gets_the_turn(rosters, database_url):
    key, won = rosters().add(Order("https://example.com/cart.git")).key, []

    def claim(holder):
        with closing(FleetAddress.find(database_url).open()) as database:
            won.append(Roster(database).claim(key, holder))

    threads = [threading.Thread(target=claim, args=(f"worker-{n}/1",)) for n in range(6)]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert (len(won), [each.holder for each in won if each]) == (6, [rosters().all()[0].holder])


def test_a_worker_that_lost_its_turn_can_write_nothing(rosters):
    stalled, other = rosters(), rosters()
    key = turn_at(stalled, "cart")
    store = Store(stalled.database, Run(f"{key}0001", 0, "", "", None, ["base"], "", {}))
    heartbeats.beat(other.database, "worker-a", 60)
    assert (other.abandoned(), heartbeats.live_workers(other.database)) == ([], ["worker-a"])
    heartbeats.evict_worker(other.database, "worker-a")
    [lost] = other.abandoned()
    assert other.hand_back(key, lost.holder, "it fell silent").state == "queued"
    assert other.claim(key, "worker-b/1") and not other.hand_back(key, lost.holder)

    for write in (store.save_run, lambda: store.save_entries([]), lambda: stalled.hand_back(key, "worker-b/1")):
        with pytest.raises(Fenced):
            write()
    assert (runs(other.database), other.all()[0].holder) == ([], "worker-b/1")


def test_a_repository_that_keeps_ending_its_workers_fails(rosters):
    roster = rosters()
    key, states = roster.add(Order("https://example.com/huge.git")).key, []
    while roster.claim(key, "worker-a/1"):
        states.append(roster.hand_back(key, "worker-a/1", "worker-a fell silent.").state)
    assert states == ["queued"] * 4 + ["failed"] and roster.all()[0].message.endswith("worker-a fell silent.")


def test_requests_in_flight_anywhere_never_pass_the_cap(rosters):
    limit(roster := rosters(), max_cost=40)
    budgets = [budget_of(rosters, name) for name in "abc"]

    async def spend(budget):
        with pytest.raises(BudgetSpent, match="max_cost"):
            while True:
                async with budget.reserve(1000, 500, DOLLAR_A_THOUSAND) as answer:
                    await asyncio.sleep(0.01)
                    budget.charge(1000, 1100, answer, DOLLAR_A_THOUSAND.of(1100, answer))

    async def together():
        await asyncio.gather(*(spend(budget) for budget in budgets * 2))

    asyncio.run(together())
    spent = allowance_of(roster.database).spend
    assert 38 < spent.cost <= 40 and held(roster.database) == (0, 0, 0)
    assert spent.requests == spent.started == sum(budget.spend.started for budget in budgets)


def test_a_dead_worker_s_request_counts_in_full_and_a_cap_needs_a_price(rosters):
    limit(roster := rosters(), max_cost=5)
    budget = budget_of(rosters, "cart")

    async def ask(price):
        async with budget.reserve(1000, 500, price):
            roster.hand_back(roster.all()[0].key, "worker-a/1")

    with pytest.raises(ModelUnusable, match="price"):
        asyncio.run(ask(None))
    with pytest.raises(Fenced):
        asyncio.run(ask(DOLLAR_A_THOUSAND))
    assert allowance_of(roster.database).spend.cost == pytest.approx(5, abs=0.002) and held(roster.database)[0] == 0


@pytest.fixture
def clock(rosters, monkeypatch):
    """The database's time, which only sleeping moves."""
    clock, sleep = SimpleNamespace(now=1000.0, on_sleep=lambda: None), asyncio.sleep

    async def passing(seconds):
        clock.now += seconds
        clock.on_sleep()
        await sleep(0)

    monkeypatch.setattr(type(rosters().database), "now", lambda _: clock.now)
    monkeypatch.setattr(asyncio, "sleep", passing)
    return clock


def leaves_at(budget, clock):
    async def ask():
        async with budget.reserve(1000, 500, DOLLAR_A_THOUSAND):
            return clock.now - 1000

    return asyncio.run(ask())


def test_one_rate_spaces_the_requests_of_all_workers_until_it_is_lifted(rosters, clock):
    limit(roster := rosters(), requests_per_minute=2)
    one, other = (budget_of(rosters, name) for name in "ab")
    assert [leaves_at(budget, clock) for budget in (one, other, one)] == pytest.approx([0, 30, 60])
    clock.on_sleep = lambda: limit(roster)
    assert leaves_at(other, clock) <= 61


def test_a_429_holds_back_even_a_request_that_has_its_slot(rosters, clock):
    limit(rosters(), requests_per_minute=120)
    one, other = (budget_of(rosters, name) for name in "ab")
    leaves_at(one, clock)
    refusals = [20]
    clock.on_sleep = lambda: refusals and one.hold_others_back(refusals.pop())
    assert 20.5 <= leaves_at(other, clock) <= 21.5


def test_requests_that_never_left_cost_nothing(rosters, clock):
    limit(roster := rosters(), requests_per_minute=1, max_cost=500)
    budget = budget_of(rosters, "cart")

    async def ask():
        async with budget.reserve(1000, 500, DOLLAR_A_THOUSAND):
            budget.charge(1000, 1000, 1000, 2)

    async def stopped_early():
        asking = asyncio.gather(*(ask() for _ in range(8)), return_exceptions=True)
        clock.on_sleep = lambda: clock.now > 1059 and asking.cancel()
        with pytest.raises(asyncio.CancelledError):
            await asking

    asyncio.run(stopped_early())
    roster.hand_back(roster.all()[0].key, "worker-a/1")
    spent = allowance_of(roster.database).spend
    assert (spent.started, spent.requests, spent.cost, budget.spend.started) == (1, 1, 2, 1)

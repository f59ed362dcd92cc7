"""The queue and the ledger's rows, on each kind of database."""

import threading
from contextlib import ExitStack, closing

import pytest

from sonarremedy.core.errors import UserError
from sonarremedy.core.model.entry import Entry
from sonarremedy.core.model.finding import Finding
from sonarremedy.core.model.fix import Fix
from sonarremedy.core.model.lesson import Lesson
from sonarremedy.core.model.records import Dismissal
from sonarremedy.core.model.run import Answer, Heartbeat, Run, Spend
from sonarremedy.tools.fleet.address import FleetAddress
from sonarremedy.tools.store.lessons import Lessons
from sonarremedy.tools.store.sqlite import copy_in_memory
from sonarremedy.tools.store.store import Store, dismissals, run_named, runs, runs_holding

AWKWARD = "50% of '?' \\ é 😀"


@pytest.fixture
def connect(database_url):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(FleetAddress.find(database_url).open(create=True)))


def store_of(database, run="aaaaaa0001"):
    store = Store(database, Run(run, 1.5, "", "", "main", ["base"], "key", {"check": [AWKWARD]}))
    store.save_run()
    return store


def entry(name, outcome="pending", **more):
    return Entry(name, Finding(rule="E722", path="a.py", message=AWKWARD), outcome=outcome, **more)


def fix(name, state, position):
    return Fix(name, "job", (), (name,), ("E722",), "model", 1, AWKWARD, state=state, position=position)


def test_all_that_one_connection_stores_another_reads_whole(connect):
    store = store_of(connect())
    store.save_entries([entry("f1"), entry("f2"), entry("f3", counted=False)])
    store.save_entries([entry("f1", "fixed")])
    store.save_fixes([fix("x2", "proven", 2), fix("x1", "parked", 1), fix("x3", "dropped", 3)])
    store.save_spend(Spend(1, 2**33, 3, 0.25))
    store.add_event("refused:checks", ["f1"], f"{AWKWARD} \0 \udc80", at=2.25)
    keys = [store.add_answer(Answer("reject", reason=text)) for text in ("first", AWKWARD)]

    other = Store(database := connect(), run_named(database, store.run.id))
    assert other.run == store.run and other.spend() == Spend(1, 2**33, 3, 0.25)
    assert {name: number for name, number in other.outcomes().items() if number} == {"fixed": 1, "pending": 1}
    assert [(each.id, each.diff) for each in other.fixes()] == [("x1", AWKWARD), ("x2", AWKWARD)]
    assert [each.finding.message for each in other.by_id(Entry, ["f2", *map(str, range(1200))])] == [AWKWARD]
    assert [(key, each.reason) for key, each in other.answers().items()] == [(keys[0], "first"), (keys[1], AWKWARD)]
    [event] = other.history("f1")
    assert (event.at, other.refusals()) == (2.25, {"checks": 1}) and event.text.startswith(AWKWARD)
    assert (runs_holding(database, "x1"), runs_holding(database, "%")) == ({store.run.id}, set())

    assert not store.beat(Heartbeat(1, {}), first=True)
    other.ask_to_stop()
    assert store.beat(Heartbeat(2, {}))
    other.delete_run()
    assert (runs(store.database), store.entries(), store.fixes()) == ([], [], [])


def test_a_transaction_stores_all_or_nothing_and_a_reader_sees_one_moment(connect):
    store, reader = store_of(connect()), store_of(connect())
    before = reader.database.version()
    with pytest.raises(ZeroDivisionError), store.database.transaction():
        store.save_entries([entry("f1")])
        assert reader.entries() == []
        _ = 1 / 0
    assert store.entries() == []
    with reader.database.transaction(writing=False):
        assert reader.fixes() == []
        store.save_entries([entry("f1")])
        assert reader.entries() == []
    assert len(reader.entries()) == 1 and reader.database.version() != before


def test_one_repository_sees_nothing_of_another(connect, tmp_path):
    ours, theirs = connect(), connect()
    ours.scope, theirs.scope = "aaaaaa", "bbbbbb"
    for database in (ours, theirs):
        earlier = store_of(database, f"{database.scope}0001")
        earlier.save_entries([entry(database.scope, "failed", tried="once")])
        earlier.add_dismissal(Dismissal("a.py", "E722", "", "", "", database.scope))
        for text in ("Both have this one.", database.scope):
            Lessons(database, tmp_path).add(Lesson(text))
    later = store_of(ours, "aaaaaa0002")
    with closing(copy_in_memory(ours)) as copy:
        for database in (ours, copy):
            assert [run.id for run in runs(database)] == ["aaaaaa0002", "aaaaaa0001"]
            assert [each.reason for each in dismissals(database)] == ["aaaaaa"]
            assert [each.id for each in Store(database, later.run).lost_in_other_runs()] == ["aaaaaa"]
            assert {each.text for each in Lessons(database, tmp_path).all()} == {"Both have this one.", "aaaaaa"}
    assert len(runs(connect())) == 3


def test_processes_that_start_together_make_the_tables_once(database_url):
    formats = []

    def start():
        with closing(FleetAddress.find(database_url).open(create=True)) as database:
            formats.append(database.rows("SELECT version FROM format"))

    threads = [threading.Thread(target=start) for _ in range(6)]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert formats == [[(1,)]] * 6


def test_a_later_release_s_database_is_refused_and_left_as_it_is(connect):
    database = connect()
    database.rows("UPDATE format SET version = 3")
    database.rows("DROP TABLE leases")
    with pytest.raises(UserError, match="later SonarRemedy"):
        connect()
    database.rows("CREATE TABLE leases (other TEXT)")

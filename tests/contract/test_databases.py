"""What the store and the fleet expect of a database, on SQLite and on Postgres."""

import sqlite3
import time
from contextlib import closing

import pytest

from sonarremedy.core.errors import UserError
from sonarremedy.tools.fleet.address import FleetAddress
from sonarremedy.tools.store.database import FORMAT_WITH_REFERENCES, Database
from sonarremedy.tools.store.sqlite import copy_in_memory

ADD = "INSERT INTO lessons VALUES (?, ?)"


@pytest.fixture
def database(database_url):
    with closing(FleetAddress.find(database_url).open(create=True)) as opened:
        yield opened


@pytest.fixture
def other(database, database_url):
    """A second connection."""
    with closing(FleetAddress.find(database_url).open()) as opened:
        yield opened


def ids(database):
    return [name for (name,) in database.rows("SELECT id FROM lessons ORDER BY id")]


def test_it_implements_the_interface_directly(database):
    assert type(database).__bases__ == (Database,)


def test_values_come_back_as_they_were_given(database):
    text = "100% 'quoted'? %s \\ é 漢\r\n"
    database.each(ADD, [("a", text), ("b", "")])
    database.each(ADD, [])
    assert database.rows(f"SELECT data FROM lessons WHERE id LIKE 'a%'{database.for_update}") == [(text,)]
    assert ids(database) == ["a", "b"]


def test_a_transaction_shows_to_others_only_at_its_end(database, other):
    with database.transaction():
        database.rows(ADD, "a", "")
        assert (ids(database), ids(other)) == (["a"], [])
    assert ids(other) == ["a"]


def test_a_failure_undoes_inner_transactions_too(database):
    with pytest.raises(KeyError), database.transaction():
        with database.transaction():
            database.rows(ADD, "a", "")
        raise KeyError
    assert ids(database) == []


def test_a_refused_row_stores_none_of_its_batch_and_leaves_the_connection_usable(database):
    with pytest.raises(sqlite3.DatabaseError):
        database.each(ADD, [("a", ""), ("a", "")])
    assert ids(database) == []


def test_a_reader_sees_one_moment(database, other):
    with database.transaction(writing=False):
        assert ids(database) == []
        other.rows(ADD, "a", "")
        assert ids(database) == []
    assert ids(database) == ["a"]


def test_a_fence_stops_writing_but_not_reading(database):
    def fence():
        raise PermissionError

    database.fence = fence
    with pytest.raises(PermissionError):
        database.rows(ADD, "a", "")
    assert ids(database) == []


def test_the_version_changes_when_another_connection_writes(database, other):
    before = database.version()
    other.rows(ADD, "a", "")
    assert database.version() != before


def test_the_clock_counts_seconds_since_1970(database):
    assert database.now() == pytest.approx(time.time(), abs=600)


def test_a_copy_holds_what_is_in_scope_and_is_independent(database):
    database.each(ADD, [("ours-1", ""), ("theirs-1", "")])
    database.scope = "ours-"
    with closing(copy_in_memory(database)) as copy:
        copy.rows(ADD, "ours-2", "")
        assert (ids(copy), ids(database)) == (["ours-1", "ours-2"], ["ours-1", "theirs-1"])


def test_a_later_format_is_refused(database, database_url):
    database.rows("INSERT INTO format VALUES (?)", FORMAT_WITH_REFERENCES + 1)
    with pytest.raises(UserError, match="format"):
        FleetAddress.find(database_url).open()

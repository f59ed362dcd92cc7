"""The fleet's one budget, as it is stored. A request in flight holds the most that it could use."""

from collections.abc import Generator
from contextlib import contextmanager

from ...core.model.fleet import Allowance
from ..store.database import Database
from ..store.store import dump, load

_HELD = "SELECT COUNT(*), COALESCE(SUM(input), 0), COALESCE(SUM(output), 0), COALESCE(SUM(cost), 0) FROM holds"


def allowance_of(database: Database, lock: str = "") -> Allowance:
    return load(Allowance, database.rows(f"SELECT data FROM allowance{lock}"))[0]


@contextmanager
def changing_allowance(database: Database) -> Generator[Allowance]:
    with database.transaction():
        allowance = allowance_of(database, database.for_update)
        yield allowance
        database.rows("UPDATE allowance SET data = ?", dump(allowance))


def held(database: Database) -> tuple[int, int, float]:
    """Requests, tokens and dollars."""
    [(requests, input_tokens, output_tokens, cost)] = database.rows(_HELD)
    return requests, input_tokens + output_tokens, cost


def forfeit_holds(database: Database, member: str) -> None:
    """Nobody will learn what those requests cost, so they count in full."""
    [(requests, input_tokens, output_tokens, cost)] = database.rows(f"{_HELD} WHERE member = ?", member)
    if requests:
        with changing_allowance(database) as allowance:
            allowance.spend = allowance.spend.plus(input_tokens, output_tokens, cost, requests)
            database.rows("DELETE FROM holds WHERE member = ?", member)

"""Graph checkpoints, one thread for each run."""

import sqlite3
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, closing, nullcontext
from pathlib import Path
from typing import Any

import aiosqlite
import langsmith
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from ..agents.state.session import Session
from ..tools.files.private import make_file
from .fleet_checkpoints import QueueSaver

_OLDER = "thread_id = ? AND checkpoint_id < (SELECT MAX(checkpoint_id) FROM checkpoints WHERE thread_id = ?)"


@asynccontextmanager
async def checkpointed(graph: Any, session: Session) -> AsyncGenerator[Any]:
    """The compiled graph. Only a run's latest checkpoint is kept."""
    # Variables set for other programs would send each run's state to LangSmith.
    langsmith.configure(enabled=False)
    # By default, reading a checkpoint imports and calls whatever types it names.
    serde, database, run = JsonPlusSerializer(allowed_msgpack_modules=None), session.store.database, session.run.id
    in_a_fleet = nullcontext(QueueSaver(database, run, serde)) if database.scope else None
    async with in_a_fleet or _file_saver(session.state.checkpoints, run, serde) as saver:
        yield graph.compile(checkpointer=saver).with_config(configurable={"thread_id": run})


@asynccontextmanager
async def _file_saver(file: Path, thread: str, serde: JsonPlusSerializer) -> AsyncGenerator[AsyncSqliteSaver]:
    _discard_if_damaged(file)
    # An error can cancel a write before its commit, and that transaction would keep its lock past the close.
    async with aiosqlite.connect(make_file(file), isolation_level=None) as connection:
        saver = AsyncSqliteSaver(connection, serde=serde)
        await saver.setup()
        await connection.execute("PRAGMA synchronous = NORMAL")  # A lost checkpoint only repeats a stage.
        for table in ("writes", "checkpoints"):
            await connection.execute(f"DELETE FROM {table} WHERE {_OLDER}", (thread, thread))
        yield saver


def _discard_if_damaged(file: Path) -> None:
    """The queue holds all the work, so a run with no checkpoint only enters the graph at its start."""
    try:
        with closing(sqlite3.connect(make_file(file))) as connection:
            intact = connection.execute("PRAGMA quick_check").fetchone() == ("ok",)
    except sqlite3.DatabaseError:
        intact = False
    if not intact:
        for part in file.parent.glob(f"{file.name}*"):
            part.unlink()

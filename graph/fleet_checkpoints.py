"""A fleet's checkpoints. They go through the run's own connection, so a worker that has lost its turn stores none."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)
from langgraph.checkpoint.serde.base import SerializerProtocol

from ..tools.store.database import Database


class QueueSaver(BaseCheckpointSaver[int]):
    """Keeps one run's latest checkpoint."""

    def __init__(self, database: Database, run: str, serde: SerializerProtocol) -> None:
        super().__init__(serde=serde)
        self._database, self._run = database, run

    def _packed(self, *values: object) -> str:
        kind, content = self.serde.dumps_typed(list(values))
        return f"{kind}:{b64encode(content).decode()}"

    def _unpacked(self, text: str) -> Any:
        kind, _, content = text.partition(":")
        return self.serde.loads_typed((kind, b64decode(content)))

    def _config(self, checkpoint: str) -> RunnableConfig:
        return {"configurable": {"thread_id": self._run, "checkpoint_ns": "", "checkpoint_id": checkpoint}}

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        for name, data in self._database.rows("SELECT id, data FROM checkpoints WHERE run = ?", self._run):
            sql = "SELECT task, data FROM checkpoint_writes WHERE run = ? AND checkpoint = ? ORDER BY task, position"
            writes = [(task, *self._unpacked(each)) for task, each in self._database.rows(sql, self._run, name)]
            checkpoint, metadata = self._unpacked(data)
            return CheckpointTuple(self._config(name), checkpoint, metadata, None, writes)
        return None

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        name = checkpoint["id"]
        sql = "INSERT INTO checkpoints VALUES (?, ?, ?) ON CONFLICT (run) DO UPDATE SET "
        sql += "id = excluded.id, data = excluded.data"
        with self._database.transaction():
            self._database.rows(sql, self._run, name, self._packed(checkpoint, metadata))
            self._database.rows("DELETE FROM checkpoint_writes WHERE run = ? AND checkpoint <> ?", self._run, name)
        return self._config(name)

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        name = config.get("configurable", {})["checkpoint_id"]
        self._database.each(
            "INSERT INTO checkpoint_writes VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (run, checkpoint, task, position) DO UPDATE SET data = excluded.data",
            (
                (self._run, name, task_id, WRITES_IDX_MAP.get(channel, position), self._packed(channel, value))
                for position, (channel, value) in enumerate(writes)
            ),
        )

"""The queue of turns, which is DBOS's. It decides which worker gets which repository, and when."""

import logging
from collections.abc import Callable, Collection

import sqlalchemy
from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID

from ...core.model.fleet import Member
from .address import FleetAddress

_NAME = "sonarremedy"
_VERSION = "1"
"""Of the workflow's shape. By default DBOS takes a digest of its code, and a new release would leave turns behind."""
_POLL_SECONDS = 0.25


class TurnQueue:
    def __init__(self, address: FleetAddress, worker: str, take_turn: Callable[[str], None]) -> None:
        """`take_turn` gets a repository's key, in a thread of DBOS's. A process can have only one of these."""
        config: DBOSConfig = {
            "name": _NAME,
            "application_version": _VERSION,
            "executor_id": worker,
            "serializer": DBOSPortableJSONSerializer(),  # The default is pickle, which runs what it reads.
            "use_listen_notify": False,
            "notification_listener_polling_interval_sec": _POLL_SECONDS,  # Closing waits for the end of one.
            "log_level": logging.getLevelName(logging.CRITICAL),  # It would print each retry of an outage.
        }
        if address.file:
            config["system_database_url"] = f"sqlite:///{address.file.with_suffix('.dbos.sqlite3')}"
        else:
            from ..store.postgres import connect

            config["dbos_system_schema"] = f"{_NAME}_dbos"
            config["system_database_url"] = "postgresql://own-engine/sonarremedy"
            config["system_database_engine"] = sqlalchemy.create_engine(
                "postgresql+psycopg://", creator=lambda: connect(address.url, worker), pool_size=2, pool_pre_ping=True
            )
        DBOS(config=config)

        @DBOS.step(name="take_turn")
        def step(key: str) -> None:
            take_turn(key)

        @DBOS.workflow(name="turn")
        def turn(key: str) -> None:
            step(key)

        self._turn = turn
        with address.setting_up():
            DBOS.launch()
        self._queue = DBOS.register_queue(
            "turns", worker_concurrency=1, partition_concurrency=1, polling_interval_sec=_POLL_SECONDS
        )

    def send(self, member: Member) -> None:
        """Sending a ticket twice queues one turn."""
        with SetWorkflowID(f"{member.key}-{member.ticket}"), SetEnqueueOptions(queue_partition_key=member.order.line):
            self._queue.enqueue(self._turn, member.key)

    def takers(self) -> set[str]:
        """The workers that DBOS believes to be at a turn."""
        pending = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        return {each.executor_id for each in pending if each.executor_id}

    def take_from(self, workers: Collection[str]) -> None:
        if workers:
            DBOS.recover_workflows(list(workers))

    def close(self) -> None:
        DBOS.destroy(destroy_registry=True)

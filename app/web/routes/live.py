"""Live updates. Any process may change the state or the tracker, so they are watched and not told."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import closing, suppress

from fastapi import APIRouter, Request, WebSocket, WebSocketDisconnect
from fastapi.responses import StreamingResponse

from ....core.tasks.execution import ENDED
from ...operations.common.change_detection import ChangeDetector
from ...operations.dashboard.overview import list_runs
from ...operations.executions import views
from ..site import Here

router = APIRouter(tags=["live"])
_SECONDS = 0.4


@router.websocket("/ws")
async def changes(socket: WebSocket, site: Here) -> None:
    """Sends {"type": "changed", "topics": ["runs", "tracker"]}, and answers anything with a pong."""
    await socket.accept()
    with closing(ChangeDetector(site.place)) as detector, suppress(WebSocketDisconnect):
        while True:
            if topics := detector.topics():
                await socket.send_json({"type": "changed", "topics": topics})
            with suppress(TimeoutError):
                if (await asyncio.wait_for(socket.receive(), _SECONDS))["type"] == "websocket.disconnect":
                    return
                await socket.send_json({"type": "pong"})


def _event(name: str, data: str, number: int | None = None) -> str:
    return f"id: {number}\n" * (number is not None) + f"event: {name}\ndata: {data}\n\n"


@router.get("/api/executions/{id}/stream")
def execution_stream(site: Here, id: str, request: Request) -> StreamingResponse:
    """An `entry` for each move after Last-Event-ID, and a `status` for each change, until it ends."""
    last, name = request.headers.get("last-event-id", ""), views.show_execution(site.place, id).id

    async def events() -> AsyncIterator[str]:
        seen, status = int(last) + 1 if last.isdecimal() and len(last) < 10 else 0, ""
        while status not in ENDED:
            await asyncio.sleep(_SECONDS if status else 0)
            logs = await asyncio.to_thread(views.logs, site.place, name, seen)
            yield "".join(_event("entry", entry.model_dump_json(), entry.index) for entry in logs.entries) or ":\n\n"
            if logs.status != status:
                yield _event("status", json.dumps({"status": logs.status}))
            seen, status = seen + len(logs.entries), logs.status

    return StreamingResponse(events(), media_type="text/event-stream")


@router.get("/api/runs/{run}/stream")
def run_stream(site: Here, run: str) -> StreamingResponse:
    """A `status` with the counts for each change, until it no longer runs."""
    name = site.place.latest(run, ("recovery", "bugfix"))

    async def events() -> AsyncIterator[str]:
        told = None
        while not told or told.status == "running":
            await asyncio.sleep(_SECONDS if told else 0)
            lines = await asyncio.to_thread(list_runs, site.place)
            if not (line := next((each for each in lines if name and each.run == name.id), None)):
                return
            yield _event("status", line.model_dump_json()) if line != told else ":\n\n"
            told = line

    return StreamingResponse(events(), media_type="text/event-stream")

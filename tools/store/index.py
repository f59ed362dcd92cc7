"""Which saved project each state folder was made for. The index is in the user's own folder."""

from pathlib import Path

from platformdirs import user_state_path
from pydantic import BaseModel

from ..files.json_file import editing_json, read_json
from .database import FILE_NAME


class QueueIndex(BaseModel, extra="forbid"):
    queues: dict[str, str] = {}
    """A project's name, by state folder."""


def index_file() -> Path:
    return user_state_path("sonarremedy") / "queues.json"


def queue_project(state: Path) -> str | None:
    """None if no saved project was recorded for this folder."""
    return read_json(index_file(), QueueIndex).queues.get(str(state.resolve()))


def record_queue(state: Path, project: str) -> None:
    """Also forgets the folders that hold no state any more."""
    if queue_project(state) != project:
        with editing_json(index_file(), QueueIndex) as index:
            kept = {folder: name for folder, name in index.queues.items() if Path(folder, FILE_NAME).is_file()}
            index.queues = kept | {str(state.resolve()): project}

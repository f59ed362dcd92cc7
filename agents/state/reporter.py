"""How the roles tell a person what is going on."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...core.model.run import Run
from ...tools.files.private import make_file, make_folder


@dataclass(frozen=True)
class Reporter:
    run: Run
    logs: Path
    say: Callable[[str], None]
    activity: dict[str, str] = field(default_factory=dict[str, str])
    """What each role is doing, for a progress display."""

    @contextmanager
    def stage(self, name: str) -> Generator[None]:
        self.activity["stage"] = name
        try:
            yield
        finally:
            del self.activity["stage"]

    def note(self, text: str) -> None:
        """Says something that the run's status and report repeat."""
        if text not in self.run.notes:
            self.run.notes.append(text)
            self.say(text)

    def keep_output(self, name: str, output: str) -> Path:
        """Saves a command's output where a person can read it. A plan writes nothing."""
        log = self.logs / f"{self.run.id}-{name}.log"
        if self.run.status != "planned":
            make_folder(log.parent)
            make_file(log).write_text(output, encoding="utf-8")
        return log

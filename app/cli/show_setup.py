"""The results of the set-up commands, as people read them."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich.text import Text

from ...core.text.wording import count, printable
from ..reports.table import grid
from .show import field, line, out

if TYPE_CHECKING:
    from ..operations.cleanup.reset import Reset
    from ..operations.doctor.doctor import DoctorReport
    from ..operations.setup.config import Configuration
    from ..operations.setup.detect import Detected
    from ..operations.setup.init import Initialised, PrePushResult, TrackerSetUp
    from ..operations.setup.update import Updated

_COLOURS = {"ok": "green", "fixed": "green", "warning": "yellow", "error": "bold red"}


def show_initialised(result: "Initialised") -> None:
    for file in result.files:
        field(file.action.capitalize(), file.path)
    for command in result.gate:
        field("Pre-push", command)
    for note in result.notes:
        field("Note", note)
    field("Next", 'Reload the editor, and ask its assistant to "recover this project\'s debt".')


def show_tracker_set_up(result: "TrackerSetUp") -> None:
    for file in result.files:
        field(file.action.capitalize(), file.path)
    line("This clone now merges the tracker with our driver. Run this once in each clone.")
    field("Next", 'sonarremedy issue create "TITLE"')


def show_doctor_report(result: "DoctorReport") -> None:
    width = max(len(each.name) for each in result.checks) + 2
    for each in result.checks:
        status = (f"{each.status:<9}", _COLOURS[each.status])
        out.print(Text.assemble(status, f"{each.name:<{width}}", printable(each.detail)), soft_wrap=True)
        if each.remedy:
            line(f"{'':<{9 + width}}{each.remedy}", "bold")


def show_commands(settings: Mapping[str, Any], judge: list[str]) -> None:
    for key, values in settings.items():
        for value in values if isinstance(values, Sequence) else [values]:  # pyright: ignore[reportUnknownVariableType]
            line(f"  --{key.replace('_', '-'):<17}{value}")
    for text in judge:
        field("To judge", text)


def show_detected(result: "Detected") -> None:
    line("Found " + "; ".join(f"{part.tool} in {part.folder or '.'}" for part in result.parts), "bold")
    show_commands(result.settings, result.judge)
    field("Saved", result.file if result.executed else None)
    field("Next", result.next)


def show_pre_push(result: "PrePushResult") -> None:
    line(f"The pre-push gate passed: {count(len(result.passed), 'command')}.")


def _text_of(value: Any) -> str:
    return "" if value in (None, []) else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def show_configuration(result: "Configuration") -> None:
    rows = [
        (each.key, _text_of(each.value) + (f" ({each.problem})" if each.problem else ""), each.source)
        for each in result.settings
    ]
    if rows:
        out.print(grid(("Setting", "Value", "Source"), rows))
    for note in result.notes:
        field("Note", note)


def show_value(result: "Configuration") -> None:
    line(_text_of(result.settings[0].value))


def show_reset(result: "Reset") -> None:
    verb = "Removed" if result.executed else "Would remove"
    for each in result.runs:
        line(f"{verb} run {each.run}, with its worktree{f' and the branch {each.branch}' if each.branch else ''}.")
        field("Note", each.problem)
        field("Kept", each.branch_left)
    for path in (*result.files, *result.removed):
        line(f"{verb} {path}")
    for path in result.unwired:
        line(f"{verb} what `init` added to {path}")
    field("Kept", ", ".join(result.kept))
    field("Warning", f"That includes {count(result.unlanded, 'fix')} not landed." if result.unlanded else None)
    field("Warning", f"That includes {count(result.dismissals, 'dismissal')}." if result.dismissals else None)
    field("Warning", f"That includes {count(result.lessons, 'lesson')}." if result.lessons else None)
    if not (result.runs or result.files or result.removed or result.unwired):
        line("There is nothing to remove.")
    elif not result.executed:
        line(f"Nothing was changed. Add --execute{' --force' * bool(result.unlanded)} to remove them.")


def show_updated(result: "Updated") -> None:
    pulled = "" if result.commits is None else f", with {count(result.commits, 'new commit')}"
    line(f"Installed SonarRemedy {result.after} from {result.source}{pulled}. It was {result.before}.", "bold")
    field("Next", "Run `sonarremedy check` in each project, and reload its editor.")

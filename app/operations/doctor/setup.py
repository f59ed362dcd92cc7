"""Whether what `init` writes is in place, and the repairs that are safe."""

from collections.abc import Iterator
from importlib.metadata import version

from packaging.version import InvalidVersion, Version

from ....core.model.diagnostic import Diagnostic
from ....tools.config.editor_files import PROGRAM
from ....tools.config.editors import server_program, wiring_edits
from ....tools.files.json_file import read_json
from ....tools.git.push_gate import DECLARATION, PushGate
from ....tools.runners.commands import command_line
from ..common.place import Place
from ..setup.init import Record, hook_obstacle, record_file, wire_editors


def editors(place: Place, fix: bool) -> Iterator[Diagnostic]:
    record, ours, run_init = read_json(record_file(place), Record), version("sonarremedy"), _run_init(place)
    if _is_later(record.version, ours):
        detail = f"The project was set up by {record.version}, and this is {ours}."
        yield Diagnostic("version", "warning", detail, "Run `sonarremedy update`.", "ahead")
        return
    stale = [edit.name for edit in wiring_edits(place.checkout, record.editors) if edit.after != edit.before]
    if fix and (stale or record.version != ours):
        stale = [file.path for file in wire_editors(place)[1] if file.action != "unchanged"]
    if record.version == ours:
        yield Diagnostic("version", "ok", f"Set up by this version, {ours}.")
    elif fix:
        yield Diagnostic("version", "fixed", f"Now set up by this version, {ours}.")
    elif record.version:
        detail = f"The project was set up by {record.version}, and this is {ours}."
        yield Diagnostic("version", "warning", detail, run_init, "behind")
    else:
        detail = "No editor is wired in this checkout. The command line needs none."
        yield Diagnostic("version", "warning", detail, run_init, "missing")
        return
    if not stale:
        yield Diagnostic("init_files", "ok", "The editors' files are up to date.")
    elif fix:
        yield Diagnostic("init_files", "fixed", f"Wrote {', '.join(stale)}.")
    else:
        yield Diagnostic("init_files", "warning", f"Missing or out of date: {', '.join(stale)}.", run_init, "outdated")
    if program := server_program():
        yield Diagnostic("mcp_server", "ok", program)
    else:
        yield Diagnostic("mcp_server", "error", f"The program {PROGRAM} was not found.", "Install SonarRemedy again.")


def git_hooks(place: Place, fix: bool) -> Iterator[Diagnostic]:
    gate = PushGate(place.checkout)
    state = gate.state()
    if state == "undeclared":
        yield Diagnostic("git_hooks", "ok", f"There is no {DECLARATION}, so there is no pre-push gate.", state=state)
        return
    commands = "; ".join(map(command_line, gate.commands()))
    if state in ("foreign", "shared"):
        yield Diagnostic("git_hooks", "warning", *hook_obstacle(gate), state)
    elif gate.approval.exists() and not gate.approved():
        # To accept other commands is a decision, and no repair.
        detail = f"The commands in {DECLARATION} have changed, to: {commands}"
        yield Diagnostic("git_hooks", "warning", detail, f"If they are right: {_run_init(place)}", "outdated")
    elif state == "ok" and gate.approved():
        yield Diagnostic("git_hooks", "ok", f"Before a push: {commands}", state=state)
    elif fix:
        gate.approve()
        if state != "ok":
            gate.install()
        yield Diagnostic("git_hooks", "fixed", f"Before a push, {gate.hook} now runs: {commands}", state="ok")
    else:
        state = "missing" if state == "ok" else state
        yield Diagnostic("git_hooks", "warning", f"The pre-push gate is {state}.", _run_init(place), state)


def _run_init(place: Place) -> str:
    return f"Run `{command_line(['sonarremedy', 'init', '--dir', str(place.checkout.project)])}`."


def _is_later(recorded: str, ours: str) -> bool:
    try:
        return Version(recorded) > Version(ours)
    except InvalidVersion:
        return False

"""Runs programs before and after they are instrumented. A comment `UNRUN` marks each line expected to be unexecuted."""

import shutil
import subprocess
from pathlib import Path

import pytest

from sonarremedy.core.languages.probes import broken, instrument, parse_hits

PROGRAMS = Path(__file__).parents[1] / "unit" / "core" / "languages" / "programs"


def program(name):
    return (PROGRAMS / name).read_bytes()


def run(folder, commands):
    """What the last command printed."""
    for name, *arguments in commands:
        found = shutil.which(name) or pytest.skip(f"{name} is not installed")
        done = subprocess.run([found, *arguments], cwd=folder, capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout


def check_probes(folder, files, *commands):
    """The output stays the same, the marked lines are the unexecuted ones, and a broken file fails."""
    for name, body in files.items():
        (folder / name).write_bytes(body)
    expected = run(folder, commands)

    logs = folder / "lögs 'ü' 😀" / "users"
    logs.mkdir(parents=True)
    probed = {name: instrument(name, body, str(logs / f"{name}.log")) for name, body in files.items()}
    for name in files:
        (folder / name).write_bytes(probed[name].body)
    assert run(folder, commands) == expected
    for name, body in files.items():
        marked = {number for number, line in enumerate(body.splitlines(), 1) if b"UNRUN" in line}
        unexecuted = probed[name].unexecuted(parse_hits((logs / f"{name}.log").read_bytes()))
        assert unexecuted == marked, f"{name}: extra {unexecuted - marked}, missing {marked - unexecuted}"

    shutil.rmtree(logs)
    assert run(folder, commands[-1:]) == expected, "a log that cannot be written must do no harm"

    name = next(iter(files))
    (folder / name).write_bytes(broken(name, files[name]))
    with pytest.raises(AssertionError):
        run(folder, commands)

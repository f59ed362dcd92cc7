"""A lab whose one check is a Python script, and what the comparer says of many edits at once."""

import sys
from dataclasses import replace

from sonarremedy.tools.comparers.python.comparer import PythonComparer
from sonarremedy.tools.runners.commands import command_line
from support.compiling import lab_with, verdicts


def python_lab(folder, files, check=("check.py",), python=sys.executable, sandbox=True):
    """With the list to which each run of the check is added."""
    runs = []

    async def run_checks(contents, variables):
        lab.worktree.show(contents)
        runs.append(await lab.run([python, *check], 60, variables=variables))
        lab.worktree.show({})
        assert runs[-1].code == 0, runs[-1].output
        return runs[-1]

    lab = replace(lab_with(folder, files, [command_line([python, *check])], sandbox), run_checks=run_checks)
    return lab, runs


def said(lab, edits):
    """The evidence, the difference after `differs: `, or what is missing."""
    return {
        name: verdict.evidence or (f"differs: {verdict.difference}" if verdict.difference else verdict.missing)
        for name, verdict in verdicts(PythonComparer(), lab, edits).items()
    }

"""The product as a user gets it: outside the checkout, from a wheel and from a git URL."""

import json
import os
import re
import subprocess
import sys
import venv

import pytest

from support.paths import ROOT
from support.project import CHECK
from support.sample_code import TWO_SAFE_FIXES

FOR_PIP = dict(os.environ)
"""Taken before it is scrubbed, for pip's index and cache."""


def pip(python, *words):
    subprocess.run([python, "-m", "pip", "-q", *words], check=True, env=FOR_PIP)


@pytest.mark.slow
def test_demo_and_recover_work_from_a_git_url_and_from_a_wheel(project, tmp_path):
    venv.create(tmp_path / "venv", with_pip=True)
    programs = tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    url = f"git+{ROOT.as_uri()}"
    pip(programs / "python", "wheel", "--no-deps", "--wheel-dir", tmp_path / "wheels", url)
    project.commit(TWO_SAFE_FIXES)

    def sonarremedy(*words):
        environment = os.environ | {"TMPDIR": str(tmp_path)}
        command = [programs / "sonarremedy", *words]
        return subprocess.run(command, cwd=project.root, env=environment, check=True, capture_output=True).stdout

    for source in (url, next((tmp_path / "wheels").iterdir())):
        pip(programs / "python", "install", "--no-compile", "-c", ROOT / "constraints.txt", source)
        listed = subprocess.run([programs / "python", "-m", "pip", "freeze"], capture_output=True, text=True).stdout
        assert "litellm" in listed and not re.search("^(dbos|psycopg)", listed, re.MULTILINE)
        assert json.loads(sonarremedy("demo", "--json"))["status"] == "done"
        result = json.loads(sonarremedy("recover", "--check", CHECK, "--fresh", "--execute", "--json"))
        assert result["findings"]["fixed"] == 2
        assert b"UP004" in sonarremedy("report", "--format", "html")
        pip(programs / "python", "uninstall", "--yes", "sonarremedy")

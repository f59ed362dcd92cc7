import os

import pytest

from support.github import GitHub
from support.project import RULES, Project
from support.scripted_model import ScriptedModel
from support.sonar_server import StandIn

KEPT = {"PATH", "LANG", "LC_ALL", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TMPDIR", "TEMP", "TMP", "JAVA_HOME"}
KEPT_PREFIXES = ("PYTEST_", "DOTNET_", "REMEDY_TEST_", "SSL_", "PIP_", "NODE_EXTRA_", "REQUESTS_CA_")


@pytest.fixture(autouse=True)
def scrubbed_environment(monkeypatch, tmp_path_factory):
    """No test sees this machine's keys, settings or git identity."""
    for name in list(os.environ):
        if name not in KEPT and not name.startswith(KEPT_PREFIXES):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project").commit({"ruff.toml": RULES}, "Start")


@pytest.fixture
def tracked(project):
    """With a tracker, committed."""
    project.json("init", "--tracker")
    project.git("add", ".")
    project.git("commit", "--quiet", "--message", "Track")
    return project


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def sonar(request, monkeypatch):
    """A stand-in that the environment names. An indirect parameter is its edition."""
    with StandIn(getattr(request, "param", "community")) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def remote(project, tmp_path):
    """The bare repository that is the project's `origin`."""
    project.git("clone", "--quiet", "--bare", ".", str(tmp_path / "remote.git"))
    project.git("remote", "add", "origin", str(tmp_path / "remote.git"))
    return Project.at(tmp_path / "remote.git")


@pytest.fixture
def github(remote, monkeypatch):
    with GitHub(remote.root) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def colleague(remote, tmp_path):
    """Another clone. It must pull what the project has pushed."""
    other = Project(tmp_path / "colleague")
    other.git("remote", "add", "origin", str(remote.root))
    return other

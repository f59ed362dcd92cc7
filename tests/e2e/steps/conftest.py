import pytest

from support.sonar_server import StandIn


@pytest.fixture
def sonar(monkeypatch):
    """Only the token is in the environment, so the address must come from a flag or a saved project."""
    with StandIn() as server:
        monkeypatch.setenv("SONAR_TOKEN", server.token)
        yield server


@pytest.fixture
def step(project):
    """Takes a step in the project, and gives its JSON."""

    def take(command, *words, code=0):
        result = project.cli(command, *words, "--execute", "--json")
        assert result.code == code, result.err + result.out
        return result.json

    return take

import pytest

from sonarremedy.tools.sonar.client import Address, Sonar
from support.sonar_server import StandIn
from support.sonar_site import SITES, open_site


@pytest.fixture(scope="session", params=SITES)
def site(request, tmp_path_factory):
    with open_site(request.param, tmp_path_factory.mktemp("scanner")) as site:
        yield site


@pytest.fixture
def server(request):
    """A stand-in with one issue in the project "shop". An indirect parameter holds its options."""
    with StandIn(**getattr(request, "param", {})) as server:
        server.seed("shop", [{"path": "cart.py", "rule": "python:S1940", "line": 2}])
        yield server


@pytest.fixture
def pauses():
    return []


@pytest.fixture
def sonar(server, pauses):
    with Sonar(Address(server.url, server.token), sleep=pauses.append) as sonar:
        yield sonar

"""The servers of a sample's world, on loopback."""

import os
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

from .github import GitHub
from .scripted_model import ScriptedModel
from .sonar_server import StandIn


@contextmanager
def stand_ins(world, names):
    """By name. Their addresses become the world's blanks, and `python` is this one."""
    makers = {"model": ScriptedModel, "sonar": StandIn, "github": lambda: GitHub(world.remote.root)}
    variables = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with ExitStack() as stack:
        servers = {name: stack.enter_context(makers[name]()) for name in names}
        for name, server in servers.items():
            world.blanks[name] = urlsplit(server.flags[-1] if name == "model" else server.url).netloc
            variables |= getattr(server, "environment", {})
        with mock.patch.dict(os.environ, variables):
            yield servers

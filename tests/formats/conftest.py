from contextlib import ExitStack
from itertools import count

import pytest

from support.stand_ins import stand_ins
from support.stored import SAMPLES, World


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Puts a sample back as it was stored, with the stand-ins that are named."""
    monkeypatch.setattr("support.sonar_state._numbers", count(1))  # An issue keeps the key that the sample has.
    with ExitStack() as stack:

        def unpack(name, *servers):
            world = World(tmp_path)
            vars(world).update(stack.enter_context(stand_ins(world, servers)))
            return world.unpack(SAMPLES / name)

        yield unpack

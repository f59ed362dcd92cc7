import pytest

from support.bug_team import Case


@pytest.fixture
def case(project, model):
    return Case(project, model)

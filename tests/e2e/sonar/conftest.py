import pytest

from support.scripted_model import rewriting
from support.sonar_shop import GOOD_EDIT, SHOP, analyse


@pytest.fixture
def shop(project, sonar, model):
    model.script = rewriting(*GOOD_EDIT)
    return analyse(project.commit(SHOP))

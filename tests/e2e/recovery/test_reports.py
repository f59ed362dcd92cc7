import json
import re

import pytest

from support.sample_code import GOOD_EDIT, PARSER, parsers
from support.scripted_model import rewriting

HOSTILE = "<script>alert(1)</script> | [link](http://example.com) \x1b[2J"


@pytest.fixture
def finished(project, model):
    fix = rewriting(*GOOD_EDIT)
    model.script = lambda prompt: fix(prompt) if "parser0" in prompt else f"DEFER {HOSTILE}"
    project.commit(parsers(2) | {"parser0.py": PARSER.replace("return 0", "return 0  # <b> ```")})
    assert project.recover(*model.flags, "--price", "1,2", "--review", "none").counts == {"fixed": 1, "deferred": 1}
    return project


def test_every_format_gives_rules_reasons_and_cost(finished, tmp_path):
    for name in ("r.txt", "r.md", "r.html", "r.json"):
        assert finished.cli("report", "--output", tmp_path / name).code == 0
    table, markdown, html, data = ((tmp_path / f"r.{end}").read_text("utf-8") for end in ("txt", "md", "html", "json"))
    [rule] = json.loads(data)["rules"]
    assert (rule["rule"], rule["before"], rule["after"]) == ("E722", 2, 1)
    for text in (table, markdown, html):
        assert all(part in text for part in ("E722", "the worker gave it up", "2 requests"))
        assert "\x1b" not in text
    assert "````diff\n--- a/parser0.py" in markdown
    assert r"\<script\>alert(1)\</script\> \| \[link\]" in markdown
    assert '<span class="added">+    except Exception:</span>' in html
    assert not re.search(r"<script|# <b>|\b(src|href)=", html)
    assert re.search(r"E722 +2 +1 +1", finished.cli("report").out)

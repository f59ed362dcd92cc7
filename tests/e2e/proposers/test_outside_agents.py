import json
from pathlib import Path

import pytest

from support.sample_code import BREAKING_EDIT, GOOD_EDIT, PARSER, parsers

pytestmark = pytest.mark.usefixtures("either_database")


def propose(result, edit=GOOD_EDIT, encoding="utf-8", **changes):
    [waiting] = result.json["jobs"]
    job = json.loads(Path(waiting["job_path"]).read_bytes())
    proposal = job["proposal_template"] | changes
    proposal["edits"][0]["replacements"] = [{"old": edit[0], "new": edit[1]}]
    Path(waiting["proposal_path"]).write_text(json.dumps(proposal), encoding=encoding)
    return job


@pytest.fixture
def waiting(project):
    result = project.commit(parsers(1)).recover()
    assert (result.code, result.json["status"]) == (3, "awaiting_proposals")
    return result


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_proposal_is_proven(project, waiting, encoding):
    assert "except:" in propose(waiting, encoding=encoding)["prompt"]
    assert project.recover().counts == {"fixed": 1}
    assert project.on_branch("parser0.py") == PARSER.replace(*GOOD_EDIT)


@pytest.mark.parametrize("field", ["job_id", "attempt_id", "lease", "context_fingerprint"])
def test_a_wrong_binding_is_refused_and_the_job_waits_on(project, waiting, field):
    propose(waiting, **{field: "0" * 32})
    result = project.recover()
    assert result.counts == {"pending": 1}
    assert field in propose(result)["rejection"]
    assert project.recover().counts == {"fixed": 1}


def test_a_red_check_comes_back_in_the_next_job(project, waiting):
    propose(waiting, BREAKING_EDIT)
    assert "ValueError" in propose(project.recover())["rejection"]
    assert project.recover().counts == {"fixed": 1}

import pytest

from support.bug_team import REPORT, Case
from support.sample_code import GOOD_EDIT, PARSER, parsers
from support.scripted_model import in_turn
from support.tracking import issue, ready, shown

pytestmark = pytest.mark.slow


def test_what_a_run_leaves_is_filed_once_and_closed_when_it_has_gone(tracked, model):
    model.script = in_turn("DEFER it is too hard")

    def filed(*words):
        tracked.recover(*model.flags, "--fresh", *words)
        return {key: value for key, value in tracked.json("report", "--to-tracker").items() if key != "run" and value}

    tracked.commit(parsers(2))
    [name] = filed()["created"]
    content = shown(tracked, name)["content"]
    assert "2 findings left" in content and "parser1.py" in content and "it is too hard" in content
    assert tracked.json("report", "--to-tracker")["updated"] == [] and ready(tracked) == [name]
    tracked.json("issue update", name, "-d", f"My note\n\n{content}")
    tracked.commit({"parser0.py": PARSER.replace(*GOOD_EDIT)})
    assert filed("--rule", "F401") == {} and filed() == {"updated": [name]}
    tracked.commit({"parser1.py": PARSER.replace(*GOOD_EDIT)})
    assert filed() == {"closed": [name]} and ready(tracked) == []
    tracked.commit({"parser1.py": PARSER})
    assert filed() == {"reopened": [name]} and shown(tracked, name)["content"].startswith("My note")
    assert len(tracked.json("report", "--to-tracker", "--by", "file")["created"]) == 1


def test_a_bug_comes_from_the_tracker_and_reports_to_it(tracked, model):
    case, name = Case(tracked, model), issue(tracked, REPORT, "-d", "It happens on Mondays.")
    assert "There is no issue i-none" in case.start(report="i-none").error
    case.start(report=name)
    assert "Mondays" in case.asked("investigator")[0] and shown(tracked, name)["status"] == "in_progress"
    assert case.answer("approve")["branch"].startswith(f"bugfix/{name}-")
    seen = shown(tracked, name)
    assert seen["status"] == "needs_review" and "RED, THEN GREEN" in seen["feedback_received"][0]["content"]
    tracked.json("land", "--execute")
    assert shown(tracked, name)["status"] == "closed"

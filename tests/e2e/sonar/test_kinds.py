import json
from pathlib import Path

import pytest

from support.scripted_model import in_turn
from support.sonar_shop import BARE, DIFFERS, SCAN, SHOP, analyse, calling

pytestmark = pytest.mark.slow

PRICES = "def price(size):\n    if size > 10:\n        return size * 2\n    return size\n"
UNCOVERED = BARE | {"src/prices.py": PRICES, "tests/test_prices.py": calling("prices", "price(1) == 1")}
BODY = "".join(f"    total += {number}\n" for number in range(1, 12)) + "    return total\n"
DUPLICATED = BARE | {
    "src/first.py": "def first(total):\n" + BODY,
    "src/second.py": "def second(total):\n" + BODY,
    "tests/test_first.py": calling("first", "first(0) == 66"),
    "tests/test_second.py": calling("second", "second(1) == 67"),
}


def fenced(code, region=1):
    return f"### Region {region}\n```python\n{code}```"


STRICT = fenced(calling("prices", "price(11) == 22"))


def test_a_coverage_job_adds_a_test_and_moves_the_measure(project, sonar, model):
    sonar.gates[next(iter(sonar.gates))] = [("coverage", "LT", "80")]
    model.script = in_turn(STRICT)
    result = analyse(project.commit(UNCOVERED)).recover(*model.flags, "--scan", SCAN)
    assert (result.code, result.counts, result.json["sonar_confirmed"]) == (0, {"fixed": 1}, 1)
    assert project.git("diff", "--name-status", "main", project.branch) == "A\ttests/test_prices_coverage.py"
    assert "price(1) == 1" in model.prompts[0]
    [condition] = result.json["gate"]
    assert [condition[key] for key in ("before", "after", "basis", "passes_after")] == [75, 100, "measured", True]
    assert project.cli("land", "--execute").code == 0
    assert "22" in project.read("tests/test_prices_coverage.py")


@pytest.mark.parametrize(
    ("weak", "step"),
    [
        ("import prices\n\n\ndef test_big():\n    prices.price(11)\n", "guards"),
        (calling("prices", "price(11) == 23"), "checks"),
        (calling("prices", "price(11) != 'x'"), "mutation"),
        (calling("prices", "price(2) == 2"), "mutation"),
    ],
)
def test_a_weak_test_is_refused(project, sonar, model, weak, step):
    model.script = in_turn(fenced(weak), STRICT)
    assert analyse(project.commit(UNCOVERED)).recover(*model.flags).counts == {"fixed": 1}
    assert project.report()["refusals"] == {step: 1}
    assert "== 22" in project.on_branch("tests/test_prices_coverage.py")


def propose(result, path, old, new):
    job = json.loads(Path(result.json["jobs"][0]["job_path"]).read_bytes())
    edits = [{"path": path, "replacements": [{"old": old, "new": new}]}]
    Path(job["proposal_path"]).write_text(json.dumps(job["proposal_template"] | {"edits": edits}))


def test_an_agent_may_choose_its_test_file_but_no_other_place(project, sonar):
    result = analyse(project.commit(UNCOVERED)).recover("--attempts", "9")
    for path in (
        "src/more.py",
        "../tests/test_a.py",
        "tests/conftest.py",
        ".git/tests/test_a.py",
        "check.py/test_a.py",
    ):
        propose(result, path, "", calling("prices", "price(11) == 22"))
        result = project.recover("--attempts", "9")
        assert "no place for a test" in result.err
    propose(result, "tests/test_big.py", "", calling("prices", "price(11) == 22"))
    assert project.recover("--attempts", "9").counts == {"fixed": 1}


def test_a_duplication_job_spans_its_files_and_must_lower_the_measure(project, sonar, model):
    shuffled = fenced("def second(total):\n    total = total\n" + BODY, 2)
    shared = fenced("from first import first\n\n\ndef second(total):\n    return first(total)\n", 2)
    model.script = in_turn(shuffled, shared)
    flags = (*model.flags, "--scan", SCAN, "--review", "none")
    result = analyse(project.commit(DUPLICATED)).recover(*flags)
    assert (result.code, result.counts, result.json["sonar_confirmed"]) == (0, {"fixed": 2}, 2)
    assert all(f"src/{name}.py, lines" in model.prompts[0] for name in ("first", "second"))
    assert "duplicated lines, and 24 without" in model.prompts[1]
    assert len(project.subjects()) == 1


def test_hotspots_go_to_a_person_and_never_to_a_model(project, sonar, model):
    analyse(project.commit(SHOP | {"src/alpha.py": DIFFERS + 'HOST = "10.1.2.3"\n'}))
    assert project.recover(*model.flags, "--kinds", "hotspots").counts == {"blocked": 1, "skipped": 3}
    assert "S1313" in project.cli("review").out
    assert model.requests == []


def test_a_kind_is_fetched_once_it_is_in_scope(project, sonar):
    assert analyse(project.commit(UNCOVERED)).recover("--kinds", "smells").counts == {}
    assert project.recover().counts == {"pending": 1}


def test_the_rules_own_text_reaches_the_prompt(shop, sonar, model):
    sonar.rules["python:S1940"] = {"key": "python:S1940", "name": "Plain", "mdDesc": "Our own words on negation."}
    shop.recover(*model.flags)
    assert all("Our own words on negation." in prompt for prompt in model.prompts)
    assert len(sonar.calls("rules/show")) == 1

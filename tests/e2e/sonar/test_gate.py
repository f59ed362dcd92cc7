import pytest

from sonarremedy.core.model.finding import Finding
from sonarremedy.core.model.quality_gate import Condition, forecast
from support.scripted_model import rewriting
from support.sonar_shop import GOOD_EDIT, SCAN, SHOP, analyse


def set_gate(sonar, *conditions):
    [name] = sonar.gates
    sonar.gates[name] = list(conditions)


def test_until_gate_stops_when_it_passes_and_replaces_a_finding_that_fails(shop, sonar, model):
    set_gate(sonar, ("violations", "GT", "2"))
    model.script = lambda prompt: "DEFER no" if "alpha" in prompt else rewriting(*GOOD_EDIT)(prompt)
    result = shop.recover(*model.flags, "--scan", SCAN, "--until-gate")
    assert (result.code, result.counts) == (0, {"fixed": 1, "deferred": 1, "skipped": 1})
    [condition] = result.json["gate"]
    assert [condition[key] for key in ("before", "passes_before", "after", "passes_after")] == [3, False, 2, True]
    assert "| violations | at most 2 | 3 FAILS | 2 passes (counted) |" in shop.cli("report", "--format", "markdown").out


def test_until_gate_takes_only_new_code_for_a_condition_on_new_code(shop, sonar, model):
    set_gate(sonar, ("new_violations", "GT", "0"))
    analyse(shop.commit({"src/gamma.py": SHOP["src/gamma.py"] + "\n\ndef other(c):\n    return not c == 1\n"}))
    plan = shop.cli("recover", "--until-gate", "--kinds", "smells", "--json")
    assert plan.counts == {"pending": 1, "skipped": 3}
    assert (plan.json["gate"][0]["before"], plan.json["gate"][0]["after"]) == (1, 0)


def test_a_scratch_projects_passing_gate_is_no_evidence(shop, sonar, model):
    set_gate(sonar, ("violations", "GT", "0"))
    result = shop.recover(*model.flags, "--scan", SCAN, "--until-gate", "--path", "src/alpha.py")
    assert (result.code, result.json["status"], result.json["gate"][0]["after"]) == (4, "impossible", 2)


def test_the_plan_warns_when_a_clean_up_would_fail_on_new_code(project, sonar):
    untested = "".join(f"def differs{number}(a):\n    return not a == {number}\n" for number in range(25))
    analyse(project.commit(SHOP | {"src/untested.py": untested}))
    plan = project.cli("recover")
    assert "may fail the gate" in plan.err
    assert "10.7 FAILS (estimated)" in plan.out
    assert "may fail" not in project.cli("recover", "--path", "src/alpha.py").err
    assert [
        request for request in sonar.requests if request.method == "POST" and "stand_in" not in request.endpoint
    ] == []


def issue(severity, *facets):
    return Finding("rule", "message", "a.py", severity=severity, facets=facets)


@pytest.mark.parametrize(
    ("metric", "before", "after"),
    [
        ("reliability_rating", 4, 2),
        ("reliability_rating", 5, 5),
        ("new_reliability_rating", 4, 1),
        ("software_quality_reliability_rating", 4, 2),
        ("security_rating", 3, 3),
        ("bugs", 2, 1),
        ("critical_violations", 1, 0),
        ("software_quality_high_issues", 1, 0),
        ("new_security_hotspots_reviewed", 50, 50),
    ],
)
def test_counts_and_ratings_follow_the_findings(metric, before, after):
    fixed, left = [issue("CRITICAL", "BUG", "RELIABILITY:HIGH", "new")], [issue("MINOR", "BUG", "RELIABILITY:LOW")]
    assert forecast([Condition(metric, "GT", 1, before)], fixed, left, {}, {})[0].after == after

from sonarremedy.core.guards.policy import RISKS
from sonarremedy.core.model.fix import Difference, Fix, Risk
from sonarremedy.core.proof.explanations import readable, what_would_prove


def parked(*codes, missing=""):
    fix = Fix("id", "job", (), (), (), "model", 0, missing=missing)
    fix.add_risks(Risk(code, f"risk {code}") for code in codes)
    return fix


def test_long_results_are_cut_around_the_place_where_they_part():
    before, after = ("x" * 5000 + middle + "y" * 5000 for middle in ("OLD", "NEW"))
    shown = readable(Difference("f()", before, after), str)
    assert "xOLDy" in shown.before and "xNEWy" in shown.after
    assert shown.before[0] == shown.before[-1] == "…" and len(shown.before) < 500


def test_a_difference_in_white_space_can_be_seen():
    assert readable(Difference("f()", "a\n", "a\t "), str) == Difference("f()", "a\\n", "a\\t ")


def test_a_secret_is_hidden_before_the_cut_can_split_it():
    shown = readable(Difference("x" * 395 + "hunter2hunter2", "1", "2"), lambda text: text.replace("hunter2" * 2, "*"))
    assert shown.input.endswith("x*")


def test_every_parked_fix_has_a_sentence():
    assert all(what_would_prove(parked(code)) == concern.advice for code, concern in RISKS.items())
    assert "your approval" in what_would_prove(parked("of an earlier release"))
    assert "every fix reviewed" in what_would_prove(parked())


def test_the_comparers_sentence_comes_first_and_other_risks_add_theirs():
    said = what_would_prove(parked("surface", "unproven", missing="No test calls it."))
    assert said == f"No test calls it. {RISKS['surface'].advice}"

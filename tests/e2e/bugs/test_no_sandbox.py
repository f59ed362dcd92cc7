from sonarremedy.tools.runners import sandbox
from sonarremedy.tools.runners.choice import UNCONFINED


def test_with_no_sandbox_the_fix_is_shown_before_any_of_it_runs(case, monkeypatch):
    monkeypatch.setattr(sandbox, "best_runner", lambda: UNCONFINED)
    case.start("--review", "none")
    waiting = case.answer("approve")
    assert "no sandbox" in waiting["message"] and "+    if not prices" in waiting["question"]["diff"]
    assert "integrator" not in [step["phase"] for step in waiting["steps"]]
    assert case.answer("approve")["status"] == "done"

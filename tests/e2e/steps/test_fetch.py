import json
from pathlib import Path

import pytest

from sonarremedy.tools.reports.reading import read_reports
from sonarremedy.tools.sonar.client import Address, Sonar, Target
from support.sonar_shop import DIFFERS, SHOP, analyse


@pytest.fixture
def live(project, sonar):
    unseen = "\n\ndef unseen():\n    return 1\n"
    analyse(project.commit(SHOP | {"src/alpha.py": DIFFERS + unseen}), f"-Dsonar.host.url={sonar.url}")
    return "--sonar-url", sonar.url, "--sonar-project", "shop"


def test_an_export_holds_what_sonar_gave(live, sonar, step):
    fetched = step("fetch", *live)
    with Sonar(Address(sonar.url, sonar.token, "")) as client:
        direct = client.findings(Target("shop")).findings
    saved = read_reports([Path(chunk["export"]) for chunk in fetched["chunks"]]).findings
    assert sorted(saved, key=repr) == sorted(direct, key=repr)
    assert fetched["kinds"] == {"smells": 3, "coverage": 1}
    assert "new_coverage" in {each["metric"] for each in fetched["gate_conditions"]}
    assert sonar.token not in Path(fetched["chunks"][0]["export"]).read_text()


def test_kinds_choose_what_is_asked_for(live, sonar, step):
    fetched = step("fetch", *live, "--kinds", "coverage")
    assert (fetched["kinds"], sonar.calls("issues/search")) == ({"coverage": 1}, [])
    step("slice", "--export", fetched["chunks"][0]["export"], *live)
    [job] = step("run")["jobs"]
    assert json.loads(Path(job["job_path"]).read_bytes())["kind"] == "coverage"


def test_a_large_project_comes_in_chunks_that_share_no_file(sonar, step, tmp_path):
    sonar.seed("big", [{"path": f"m{n % 50}.py", "rule": "python:S1940", "line": n + 1} for n in range(2100)])
    fetched = step("fetch", "--sonar-url", sonar.url, "--sonar-project", "big", "--output", tmp_path / "debt.json")
    assert [Path(chunk["export"]).name for chunk in fetched["chunks"]] == ["debt-001.json", "debt-002.json"]
    first, second = (read_reports([Path(chunk["export"])]).findings for chunk in fetched["chunks"])
    assert len(first) <= 2000
    assert len({each.key for each in first + second}) == 2100
    assert {each.path for each in first}.isdisjoint(each.path for each in second)


def test_run_all_makes_a_queue_of_each_chunk_and_clean_removes_them(project, live, step):
    before, words = project.snapshot(), ("run-all", *live, "--kinds", "smells", "--chunk-size", "2")
    assert len(project.cli(*words, "--json").json["queues"]) == 2
    assert not (project.root / ".sonarremedy").exists()
    queues = step(*words)["queues"]
    assert [project.cli("status", "--state", each["state"], "--json").counts for each in queues] == [
        {"pending": 2},
        {"pending": 1},
    ]
    assert step(*words)["queues"] == queues
    assert project.snapshot() == before
    assert len(step("clean")["runs"]) == 2
    assert [each.name for each in (project.root / ".sonarremedy").iterdir()] == [".gitignore"]


def test_a_damaged_export_and_a_missing_project_get_one_line(project, tmp_path):
    assert "No Sonar project is named" in project.cli("fetch").error
    (export := tmp_path / "export.json").write_text('{"sonarremedy_export": 1, "findings": 3}')
    assert "Run `sonarremedy fetch` again" in project.cli("slice", "--export", export, "--execute").error
    assert "There is no run" in project.cli("status").error

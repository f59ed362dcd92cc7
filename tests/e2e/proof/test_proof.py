import json

from support.sample_code import GOOD_EDIT, PARSER, TWO_SAFE_FIXES, parsers
from support.scripted_model import rewriting

WHEN_FIXED = 'if "object" not in pathlib.Path("boxes.py").read_text():\n'


def checking(more):
    return TWO_SAFE_FIXES | {"check.py": "import pathlib\n" + TWO_SAFE_FIXES["check.py"] + more}


def test_a_failure_that_does_not_repeat_blames_nobody(project, tmp_path, open_tmp_path):
    once = f"    mark = pathlib.Path({str(tmp_path / 'failed')!r})\n    assert mark.exists() or mark.touch()\n"
    assert project.commit(checking(WHEN_FIXED + once)).recover().counts == {"fixed": 2}
    assert project.report()["flaky_runs"] == 1


def test_a_check_that_changes_tracked_bytes_refuses_the_fix(project):
    project.commit(checking(WHEN_FIXED + '    pathlib.Path("ruff.toml").write_text("")\n'))
    assert project.recover().counts == {"fixed": 1, "pending": 1}
    assert project.report()["refusals"] == {"bytes": 1}
    assert project.git("diff", "--name-only", "main", project.branch) == "names.py"


def test_an_edit_of_the_same_size_is_not_hidden_by_cached_bytecode(project, model):
    model.script = rewriting("except:  ", "except X:", "X", "A")
    source = "A = KeyError\n\n\n" + PARSER.replace("except:", "except:  ")
    project.commit(parsers(1) | {"parser0.py": source})
    assert project.recover(*model.flags, "--attempts", "1", "--review", "none").counts == {"failed": 1}
    assert project.report()["refusals"] == {"checks": 1}


def test_a_models_edit_to_unexecuted_code_is_parked_as_only_compiled(project, model):
    model.script = rewriting(*GOOD_EDIT)
    unused = PARSER.replace("parse", "unused").replace("return 0", "return __import__('time').time_ns()")
    project.commit(parsers(1) | {"parser0.py": PARSER + "\n\n" + unused, "ruff.toml": 'lint.select = ["E722"]\n'})
    assert project.recover(*model.flags).counts == {"fixed": 1, "blocked": 1}
    [fix] = project.cli("review", "--json").json["fixes"]
    assert (fix["findings"][0]["line"], fix["evidence"]) == (11, ["compiled", "analyzer_confirmed"])


def test_no_calls_are_recorded_in_files_that_the_checks_never_load(project, tmp_path):
    def check_runs(value):
        script = f"exports.f = function (a) {{\n  return {value};\n}};\n"
        fix = {"range": [36, 36 + len(value)], "text": "!a"}
        message = {"ruleId": "simplify", "message": "Simplify.", "severity": 2, "line": 2, "column": 10, "fix": fix}
        report = [{"filePath": str(project.root / "page.js"), "messages": [message], "source": script}]
        loaded = {"ruleId": "other", "message": "Other.", "severity": 2, "line": 1, "column": 1}
        report.append({"filePath": str(project.root / "boxes.py"), "messages": [loaded]})
        (export := tmp_path / "eslint.json").write_text(json.dumps(report))
        project.commit(TWO_SAFE_FIXES | {"page.js": script})
        project.recover("--fresh", "--export", export)
        assert len(project.report()["fixes"]) == 1
        return project.report()["check_runs"]

    # The first is the same code, so it needs no recorded calls.
    assert check_runs("(!a)") == check_runs("a + 1 ? false : true")


def test_batch_of_one_checks_each_fix_alone(project):
    project.commit(TWO_SAFE_FIXES).recover()
    together = project.report()["check_runs"]
    project.recover("--fresh", "--batch", "1")
    assert project.report()["check_runs"] == together + 1

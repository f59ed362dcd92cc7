import json

import pytest

from support.sample_code import GOOD_EDIT, PARSER, TWO_SAFE_FIXES, parsers
from support.scripted_model import Refuse, rewriting
from support.sonar_shop import SHOP, analyse

CONVENTIONS = ".sonarremedy/conventions"
PADDED = (
    "".join(f"a{n} = {n}\n" for n in range(1, 31)) + 'x = f"plain"\n' + "".join(f"b{n} = 0\n" for n in range(32, 60))
)


def prompts(project, *flags):
    return {file["path"]: file for file in project.cli("prompts", "--json", *flags).json["files"]}


def test_a_prompt_has_all_its_parts_and_changes_nothing(project):
    before = project.commit({"a.py": PADDED}).snapshot()
    result = project.cli("prompts")
    parts = [
        "Line 31 (F541)",
        "Why it matters: f-strings are",
        "How to fix it: ",
        "Lines 21-41:",
        "What must not change",
    ]
    assert [part for part in parts if part not in result.out] == []
    assert '  31 | x = f"plain"' in result.out and "a20" not in result.out and "b42" not in result.out
    assert "you still own the fix" in result.out
    assert (project.snapshot(), project.git("status", "--porcelain", "--ignored")) == (before, "")


def test_major_and_above_by_default_and_no_secret_is_shown(project, tmp_path):
    project.commit({"a.py": 'password = "hunter2hunter2"\nx = 1\ny = 2\n'})
    rows = [(1, "python:S2068", "BLOCKER"), (2, "python:S1", "MAJOR"), (3, "python:S2", "MINOR")]
    issues = [{"component": "k:a.py", "line": n, "rule": rule, "severity": level} for n, rule, level in rows]
    (export := tmp_path / "issues.json").write_text(json.dumps(issues))
    [file] = prompts(project, "--export", export).values()
    assert [(each["line"], each["prompted"]) for each in file["findings"]] == [(1, False), (2, True)]
    assert "hunter2" not in json.dumps(file) and "x = 1" in file["prompt"]
    assert [
        each["line"] for each in prompts(project, "--export", export, "--severity", "minor")["a.py"]["findings"]
    ] == [3]


def test_since_keeps_only_changed_lines(project):
    project.commit({"a.py": PADDED, "old.py": PADDED.replace("a", "c")})
    project.git("mv", "old.py", "moved.py")
    project.commit({"a.py": 'y = f"new"\n' + PADDED})
    found = prompts(project, "--since", "HEAD~1")
    assert {path: [each["line"] for each in file["findings"]] for path, file in found.items()} == {"a.py": [1]}


@pytest.mark.parametrize("form", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_conventions_match_by_rule_and_language_and_reach_workers(project, model, form):
    notes = {
        "python.md": "## SQL in `src/api`\nUse type hints.\n\n## E722\nCatch OSError.\n```\n# Java\n```\n"
        "## `no-var`, F541\nOf another rule.\n",
        "style.md": "# Style\n## Java\nOf another language.\n## Where to go\nAsk early.\n",
        "front.md": "---\ntags: [mine]\nrules: [python:E722]\n---\nLog it.\n",
        "web/other.md": "---\nlanguages: typescript\n---\nOf another language.\n",
    }
    project.commit(parsers(1) | {f"{CONVENTIONS}/{name}": form(text) for name, text in notes.items()})
    model.script = rewriting(*GOOD_EDIT)
    project.recover(*model.flags)
    for text in (prompts(project)["parser0.py"]["prompt"], model.prompts[0]):
        assert all(each in text for each in ("Use type hints.", "Catch OSError.\n```\n# Java", "Ask early.", "Log it."))
        assert "Of another" not in text
    assert "the convention python.md#E722" in project.cli("prompts", "--verbose").out
    assert "python.md" not in project.cli("prompts").out


def test_a_repositorys_files_reach_nothing_outside(project, tmp_path):
    (tmp_path / "diary.md").write_text("Private.")
    project.commit({"a.py": PADDED, f"{CONVENTIONS}/own.md": "Ours."})
    (project.root / CONVENTIONS / "link.md").symlink_to(tmp_path / "diary.md")
    assert "Private" not in (out := project.cli("prompts").out) and "Ours." in out
    project.write({".sonarremedy/config.toml": 'conventions = ".."\n'})
    assert "leads out of the repository" in project.cli("prompts").error


def test_settings_that_prompts_do_not_use_need_no_approval(project):
    assert len(prompts(project.commit({"a.py": PADDED, ".sonarremedy/config.toml": 'check = ["make"]\n'}))) == 1


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{ path }}:{% for f in findings %} {{ f.rule }}@{{ f.line }}{% endfor %}", "a.py: F541@31"),
        ("\n{% if %}", "fails at line 2"),
        ("", "gives no text"),
        ("{{ nothing }}", "'nothing' is undefined"),
        ("{{ path.__class__.__mro__ }}", "unsafe"),
    ],
)
def test_a_repository_overrides_the_template(project, template, expected):
    result = project.commit({"a.py": PADDED, ".sonarremedy/fix-prompt.md.jinja": template}).cli("prompts")
    assert expected in (result.error if result.code else result.out)


def test_a_rule_that_the_team_silences_is_demoted(project):
    silenced = {f"s{n}.py": 'x = f"a"  # noqa: F541\n' for n in range(3)}
    project.commit({"a.py": PADDED, "b.py": PARSER, "s0.py": silenced["s0.py"]})
    assert prompts(project)["a.py"]["prompt"]
    found = prompts(project.commit(silenced))
    assert found["a.py"]["prompt"] is None and found["b.py"]["prompt"]
    assert "habitually silences this rule: 3 suppressed in the code" in project.cli("prompts").out
    assert prompts(project, "--rule", "F541")["a.py"]["prompt"]


def test_false_positives_in_sonar_demote_too(project, sonar):
    analyse(project.commit(SHOP | {"src/delta.py": SHOP["src/alpha.py"]}))
    for issue in sonar.open_issues("shop")[1:]:
        issue.update(status="RESOLVED", resolution="FALSE-POSITIVE")
    [file] = prompts(project, "--severity", "minor").values()
    assert "3 marked false positive" in file["findings"][0]["reason"]


def test_an_accepted_fix_is_the_example_also_in_a_clone_with_no_state(project, tmp_path):
    project.commit(TWO_SAFE_FIXES).recover()
    assert "accepted" not in prompts(project.commit({"a.py": PADDED}))["a.py"]["prompt"]
    project.cli("land", "--execute")
    for flags in ((), ("--state", tmp_path / "empty")):
        assert '+    return "hello"' in prompts(project, *flags)["a.py"]["prompt"]


def worded(*confidences):
    rows = [{"number": n, "advice": f"Advice {n}.", "confidence": c} for n, c in enumerate(confidences, 1)]
    return lambda _: json.dumps({"findings": rows})


def test_a_model_words_it_and_low_confidence_gets_no_prompt(project, model):
    model.script = worded(0.85, 0.84)
    [file] = prompts(project.commit({"a.py": 'x = f"a"\ny = f"b"\nz = f"c"\n'}), *model.flags).values()
    assert [(each["prompted"], each["confidence"]) for each in file["findings"]] == [
        *((True, 0.85), (False, 0.84), (False, None))
    ]
    assert "Advice 1." in file["prompt"] and "Line 2" not in file["prompt"]
    assert "tools" not in model.requests[0]


def test_a_useless_answer_keeps_the_plain_wording_and_a_wrong_key_is_an_error(project, model):
    model.script = lambda _: "Sure!"
    result = project.commit({"a.py": PADDED}).cli("prompts", "--json", *model.flags).json
    assert result["files"][0]["prompt"] and "plain wording" in result["notes"][0]
    model.script = lambda _: Refuse(401)
    assert "refused the key" in project.cli("prompts", *model.flags).error

import pytest

from sonarremedy.core.errors import UserError
from sonarremedy.core.model.finding import Finding
from sonarremedy.skills import Skills

HEAD = "---\nname: house\ndescription: Our conventions.\n"
BODY = "Log with `shop.log`, café style."


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "house").mkdir(exist_ok=True)
        (tmp_path / "house" / "SKILL.md").write_bytes(content.encode() if isinstance(content, str) else content)
        return Skills(tmp_path)

    return load


@pytest.mark.parametrize(
    "content",
    [
        f"{HEAD}---\n{BODY}\n",
        f"{HEAD}---\n{BODY}\n".replace("\n", "\r\n").encode("utf-8-sig"),
        f"\n{HEAD}--- \n\n{BODY}",
        f"{HEAD}license: MIT\nallowed-tools: Read\nmetadata:\n  version: 1\n---\n{BODY}",
    ],
)
def test_conventions_come_last_in_every_prompt(load, content):
    assert load(content).guidance("a.py", b"", "smells", [])[2:] == [BODY]


@pytest.mark.parametrize(
    ("match", "applies"),
    [
        ("languages: python go", True),
        ("languages: [java]", False),
        ("kinds: security, smells", True),
        ("kinds: security", False),
        ("rules: python:S117", True),
        ("rules: S117", True),
        ("rules: E711", False),
        ("paths: src/*", True),
        ("paths: lib/*", False),
        ("contains: import (django|flask)", True),
        ("contains: café", False),
        ("paths: lib/*\n  contains: flask", True),
        ("paths: src/*\n  languages: java", False),
    ],
)
def test_match(load, match, applies):
    skills = load(f"{HEAD}match:\n  {match}\n---\n{BODY}")
    assert (BODY in skills.guidance("src/shop/a.py", b"import flask", "smells", ["python:S117"])) == applies


def test_a_rule_is_reworded_and_keeps_its_data(load):
    skills = load(
        f"{HEAD}rules:\n- ids: B905\n  guidance: Pass `strict=True`.\n  explains: calls layout\n  terms: True no\n---"
    )
    rule = skills.rule(Finding("B905", "", "a.py"))
    assert rule.guidance == "Pass `strict=True`."
    assert (rule.explains, rule.changes_behaviour) == ({"layout"}, True)


def test_caution_can_be_added_and_not_taken_away(load):
    skills = load(f"{HEAD}rules:\n- ids: S2068\n  secret: false\n- ids: 2077\n  reminder: yes\n---")
    assert skills.rule(Finding("java:S2068", "", "A.java")).secret
    assert skills.rule(Finding("2077", "", "a.sh")).reminder


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "must start with YAML front matter"),
        (HEAD, "must start with YAML front matter"),
        ("---\n---\n", "front matter"),
        ("---\nname: house\n---\n", "description"),
        (f"{HEAD}rule: []\n---\n", "rule: Extra inputs"),
        (f"{HEAD}match:\n  languages: pyton\n---\n", "'python'"),
        (f"{HEAD}match:\n  contains: (\n---\n", "match.contains"),
        (f"{HEAD}match:\n\tkinds: smells\n---\n", "line 5"),
        (f"{HEAD}rules:\n- ids: X1\n  explains: everything\n---\n", "rules.0.explains"),
        (f"{HEAD}---\n{BODY}".encode("utf-16"), "Save it as UTF-8"),
        (f"{HEAD}---\n{BODY}".encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_malformed_skill_gets_one_line(load, content, cause):
    with pytest.raises(UserError) as error:
        load(content)
    assert "SKILL.md" in str(error.value)
    assert cause in str(error.value)
    assert "\n" not in str(error.value)


def test_a_missing_folder_adds_nothing(tmp_path):
    assert Skills(tmp_path / "none").guidance("a.py", b"", "smells", []) == Skills().guidance("a.py", b"", "smells", [])

import re
from collections import Counter
from pathlib import Path

import pytest
import yaml

import sonarremedy.skills
from sonarremedy.core.model.finding import KINDS, Finding
from sonarremedy.core.model.rule import Rule
from sonarremedy.skills import Skills
from sonarremedy.skills.skill import read_skill

FILES = sorted(Path(sonarremedy.skills.__file__).parent.glob("*/SKILL.md"))
BODIES = {file.parent.name: read_skill(file).body for file in FILES}


def rule(rule_id, path, tool=""):
    return Skills().rule(Finding(rule_id, "", path, tool=tool))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.parent.name)
def test_a_skill_is_short_and_guides_each_rule_once(file):
    skill = read_skill(file)
    assert skill.name == file.parent.name
    assert 0 < len(skill.body) <= 450
    front = yaml.safe_load(re.split(r"(?m)^---$", file.read_text(encoding="utf-8"))[1])
    guided = [entry for entry in front.get("rules", ()) if "guidance" in entry]
    ids = Counter(rule_id for entry in guided for rule_id in entry["ids"].split())
    assert [rule_id for rule_id, count in ids.items() if count > 1] == []


@pytest.mark.parametrize(
    ("path", "body", "names"),
    [
        ("a.py", b"", "python"),
        ("a.mjs", b"// not from 'reactive'", "javascript"),
        ("a.ts", b"", "typescript"),
        ("a.service.ts", b"import { Injectable } from '@angular/core';", "typescript angular"),
        ("src/a.component.html", b"", "angular"),
        ("a.jsx", b"import React from 'react';", "javascript react"),
        ("a.tsx", b'const A = () => <b className="x" />;', "typescript react"),
        ("A.java", b"", "java"),
        ("A.cs", b"", "csharp"),
        ("a.go", b"", "go"),
        ("a.rb", b"", ""),
    ],
)
@pytest.mark.parametrize("kind", KINDS)
def test_a_prompt_gets_its_language_framework_and_kind(path, body, names, kind):
    assert Skills().guidance(path, body, kind, ["X1"]) == [BODIES[name] for name in [*names.split(), kind]]


FREQUENT = {
    "a.py": "python:S6711 python:S7498 python:S3457 python:S1481 python:S117 python:S107 python:S3776 python:S3626"
    " python:S1172 python:S125 python:S3358 python:S1192 python:S1940 pythonbugs:S2589 UP031 PLR2004 RET505",
    "A.java": "java:S1874 java:S3776 java:S1133 java:S1186 java:S1117 squid:UndocumentedApi squid:S1166 squid:S106"
    " squid:S2093 squid:S00112 NM_METHOD_NAMING_CONVENTION MS_PKGPROTECT DM_DEFAULT_ENCODING",
    "a.js": "no-var sonarjs/no-var no-console no-useless-escape no-unused-vars sonarjs/prefer-for-of",
    "a.ts": "typescript:S1533 typescript:S6582 @typescript-eslint/no-explicit-any @typescript-eslint/no-unused-vars",
    "A.cs": "CA1825 CA1829 CA1847 CA2201 CA1305 CA1822 external_roslyn:CA1822 csharpsquid:S1481",
    "a.go": "G104 go:S3776",
    "a.php": "php:S5693 php:S4790",
}


@pytest.mark.parametrize("path", FREQUENT)
def test_frequent_rules_have_guidance(path):
    assert [rule_id for rule_id in FREQUENT[path].split() if not rule(rule_id, path).guidance] == []


def test_reminders():
    for rule_id, path in [
        ("python:S1135", "a.py"),
        ("java:S1133", "A.java"),
        ("php:S1134", "a.php"),
        ("FIX002", "a.py"),
    ]:
        assert rule(rule_id, path).reminder
    assert rule("sonarjs/todo-tag", "a.vue").reminder
    assert not rule("java:S1874", "A.java").reminder


@pytest.mark.parametrize(
    ("path", "bugs", "smells"),
    [
        ("a.py", "B006 E722 B904 B905 python:S5717 python:S112 S608", "SIM102 C901 E711 F841 python:S3776"),
        ("a.ts", "eqeqeq typescript:S1440 @typescript-eslint/no-floating-promises", "no-var typescript:S6582"),
        ("A.java", "java:S2142 java:S112 java:S2259", "java:S1117 java:S1155 java:S1130"),
    ],
)
def test_only_the_fix_for_a_bug_is_meant_to_change_behaviour(path, bugs, smells):
    assert [each for each in f"{bugs} {smells}".split() if rule(each, path).changes_behaviour] == bugs.split()


def test_only_a_fix_that_is_safe_by_construction_is_vouched_for():
    rules = ["no-var", "@stylistic/semi", "prefer-template", "eqeqeq", "object-shorthand", "X1"]
    assert [each for each in rules if rule(each, "a.ts").safe_fix] == ["no-var", "@stylistic/semi"]


def test_a_rule_that_is_listed_twice_has_what_both_entries_say():
    assert rule("B006", "a.py").changes_behaviour
    assert "`None`" in rule("B006", "a.py").guidance


def test_secrets():
    for rule_id, path in [("javascript:S2068", "a.js"), ("findsecbugs:HARD_CODE_PASSWORD", "A.java"), ("G101", "a.go")]:
        assert rule(rule_id, path).secret


def test_ruffs_and_sonars_numbers_are_told_apart():
    assert rule("S105", "a.py", "ruff").secret
    assert rule("external_ruff:S105", "a.py").secret
    assert not rule("java:S105", "A.java").secret
    assert rule("S106", "A.cs", "Microsoft (R) Visual C# Compiler") == rule("java:S106", "A.java") != Rule()


def test_a_languages_own_guidance_comes_before_the_shared_one():
    assert "`and`" in rule("python:S1066", "a.py").guidance
    assert "`&&`" in rule("java:S1066", "A.java").guidance
    assert rule("typescript:S1481", "a.ts") == rule("javascript:S1481", "a.js") != rule("java:S1481", "A.java")


def test_an_unknown_rule_explains_nothing():
    assert rule("X1", "a.py") == rule("python:S6582", "a.py") == Rule()

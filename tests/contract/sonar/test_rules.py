import os

import pytest

from sonarremedy.tools.sonar.client import Address, Sonar, Target
from sonarremedy.tools.sonar.plain_text import plain_text

RULE = "python:S1940"


def explanations(sonar):
    return [finding.explanation for finding in sonar.findings(Target("shop"), ["smells"]).findings]


def section(key, content, context=None):
    return {"key": key, "content": f"<p>{content}</p>", **({"context": {"key": context}} if context else {})}


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"mdDesc": "Use `a < b`.\n\nAlways."}, "Name\n\nUse `a < b`.\n\nAlways."),
        ({"htmlDesc": "<p>Old</p>", "mdDesc": "<p>Old</p>", "mdNote": "Ours."}, "Name\n\nOld\n\nOurs."),
        (
            {
                "descriptionSections": [
                    section("resources", "Links"),
                    section("how_to_fix", "B"),
                    section("root_cause", "A"),
                ]
            },
            "Name\n\nA\n\nB",
        ),
    ],
)
def test_every_form_of_description_is_read(server, sonar, rule, expected):
    server.rules[RULE] = {"name": "Name", **rule}
    assert explanations(sonar) == [expected]


def test_an_issue_gets_its_framework_advice(server, sonar):
    server.rules[RULE] = {"descriptionSections": [section("how_to_fix", name, name) for name in ("django", "flask")]}
    server.seed("shop", [{"path": "a.py", "rule": RULE, "ruleDescriptionContextKey": "flask"}])
    assert explanations(sonar) == ["django", "flask"]
    assert len(server.calls("rules/show")) == 1


@pytest.mark.parametrize("server", [{"edition": "cloud"}], indirect=True)
def test_cloud_is_sent_the_project_organization(sonar):
    assert explanations(sonar)[0].startswith("A negated comparison")


def test_a_failed_look_up_loses_no_finding(server, sonar):
    server.seed("shop", [{"path": "a.py", "rule": "python:S1481"}])
    server.fail("rules/show", 500, times=5)
    fetched = sonar.findings(Target("shop"), ["smells"])
    assert (len(fetched.findings), fetched.complete, len(server.calls("rules/show"))) == (2, True, 1)
    assert "without their rule's text" in fetched.notes[0]


def test_the_cache_outlasts_a_client_but_not_damage_or_age(server, tmp_path):
    def requests_so_far():
        with Sonar(Address(server.url, server.token), cache=tmp_path / "rules") as sonar:
            assert sonar.rule_text(RULE).startswith("A negated comparison")
        return len(server.calls("rules/show"))

    assert (requests_so_far(), requests_so_far()) == (1, 1)
    (file,) = (tmp_path / "rules").iterdir()
    assert server.token not in file.read_text()
    file.write_text("{")
    assert requests_so_far() == 2
    os.utime(file, (0, 0))
    assert (requests_so_far(), requests_so_far()) == (3, 3)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<h2>Why</h2>\n<p>Use <code>a &lt; b</code>\n  <a href='x'>here</a>.</p>", "Why\n\nUse `a < b` here."),
        ("<ul>\n<li> one </li>\n<li><p>two</p></li></ul>", "- one\n- two"),
        ("<pre>\nif a:\n\n    <b>b</b>()\n</pre>after", "```\nif a:\n\n    b()\n```\n\nafter"),
        ("<pre><code>```</code></pre>", "````\n```\n````"),
        ("<pre></pre><script>x()</script>", "```\n```"),
        (
            "<table><tr><th>A</th><th>B</th></tr><tr><td>1</td><td>2</td></tr></table>",
            "| A | B |\n| --- | --- |\n| 1 | 2 |",
        ),
    ],
)
def test_html_becomes_plain_text(markup, expected):
    assert plain_text(markup) == expected

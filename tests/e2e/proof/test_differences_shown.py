"""What a comparison found reaches people as text, with no secret."""

import re

from sonarremedy.app.mcp.review import fixes_to_approve
from sonarremedy.app.operations.common.place import Place
from sonarremedy.app.reports import render
from sonarremedy.app.results.report import Report
from support.verdicts import MISSING, TOKEN, recover_with_each_verdict

SAME = "did the same on every input that was tried"
SHOWN = "<script>planted=1</script> ``` @bo \\x1b[2J"


def test_every_view_shows_differences_and_what_would_prove_a_fix(project, remote, github, monkeypatch):
    said = recover_with_each_verdict(project, monkeypatch).err
    data = project.report()
    fixes = {fix["paths"][0]: fix for fix in data["fixes"] if fix["state"] != "dropped"}
    [caught] = data["caught"]
    refused = {"input": "f('[masked secret]')", "before": "'a  b'", "after": f"'a b' {SHOWN}"}
    assert (caught["rule"], caught["refused_difference"]) == ("E711", refused)
    assert "Fix the finding" not in caught["reason"]
    assert fixes["meant.py"]["difference"]["before"] == "[1,  1]"
    assert (fixes["unproven.py"]["to_prove"], fixes["same.py"]["to_prove"]) == (MISSING, None)

    table, markdown, html = (render(Report(**data), form) for form in ("table", "markdown", "html"))
    review, mcp = project.cli("review").out, fixes_to_approve(Place.find(project.root), {"all": True})[0]
    assert all(re.search(r"Before +\[1,  1\]\n", text) for text in (table, markdown, html, review, mcp))
    assert all("Before  'a  b'" in text.replace("&#39;", "'") for text in (table, markdown, html))
    assert all(MISSING in text for text in (markdown, html, review, mcp))
    assert all(SAME in text for text in (markdown, html))
    assert f"After   [1] {SHOWN}\n````" in markdown and "<script" not in html

    project.cli("approve", "--all")
    project.git("push", "origin", "main")
    project.json("pr", "--execute")
    bodies = "\n".join(pull["body"] for pull in github.pulls)
    assert "### Changed behaviour\n\n- In `meant.py`:\n  ````\n  Input   f('[masked secret]') twice" in bodies
    assert SAME in bodies and "@bo" not in bodies
    for text in (said, str(data), table, markdown, html, review, mcp, bodies):
        assert TOKEN not in text and "\x1b" not in text

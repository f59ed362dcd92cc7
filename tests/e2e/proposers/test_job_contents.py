"""What a job shows beyond the lines around its findings."""

import pytest

from sonarremedy.agents.proposers.prompt import brief
from sonarremedy.agents.recovery.jobs import model_job
from sonarremedy.agents.state.entries import new_entries
from sonarremedy.core.errors import Refusal
from sonarremedy.core.model.finding import Finding
from sonarremedy.core.model.fix import Fix, Patch
from sonarremedy.core.text.span import Span
from support.sessions import session_on

FILLER = "".join(f"    void other{n}() {{}}\n" for n in range(40))
FILES = {
    "Cart.java": f"class Cart {{\n    int sum(Tax tax) {{\n        return tax.rate(1);\n    }}\n{FILLER}"
    "    int late() {\n        return 4711;\n    }\n}\n",
    "Tax.java": "class Tax {\n    int rate() { return 815; }\n\n    /** @deprecated Use {@link #percent}. */\n"
    "    int rate(int year) { return 2; }\n}\n",
    "a.py": "",
    "Twice.java": "class Twice {\n"
    + "".join(
        f"    void run{n}() {{\n        go({n});\n        stop();\n" + "        go();\n" * 40 + "    }\n"
        for n in (1, 2)
    )
    + "}\n",
}


@pytest.fixture
def session(project):
    with session_on(project.commit(FILES), baseline=False) as opened:
        yield opened


def entry_for(session, rule, message):
    entries = new_entries(session.sources, [Finding(rule, message, "Cart.java", Span(3, 3, 19, 23))], scanned=False)
    session.queue.record(entries=entries)
    return entries[0]


def prompt_for(session, entry):
    job = model_job(session.sources, "Cart.java", [entry])
    return job, brief(session.sources, job, "rewrite")[1]


def test_a_deprecated_members_definition(session):
    for message in ('Remove this use of "rate"; it is deprecated.', "Deprecated code should not be used."):
        _, prompt = prompt_for(session, entry_for(session, "java:S1874", message))
        assert "Use {@link #percent}" in prompt and "815" not in prompt
    assert "`gone` is not defined" in prompt_for(session, entry_for(session, "java:S1874", '"gone" is deprecated'))[1]


def test_a_region_that_another_repeats_is_widened_until_it_can_be_quoted(session):
    findings = [Finding("X1", "Do not stop", "Twice.java", Span(line, line)) for line in (4, 48)]
    job = model_job(session.sources, "Twice.java", new_entries(session.sources, findings, scanned=False))
    assert [region.lines for region in job.own.regions if not region.imports] == [range(3, 6), range(47, 50)]


def test_the_lines_that_a_compiler_named_in_the_edited_file(session):
    for output in ("[ERROR] /w/{}:[{},9] no symbol", "{}:{}: error: no symbol", "{}({},9): error CS0103"):
        entry, document = entry_for(session, "X1", output), session.ledger.tip("Cart.java")
        assert "4711" not in prompt_for(session, entry)[1]
        hunks = document.diff(
            document.body.replace(b"        return tax", b"        go();\n" * 9 + b"        return tax")
        )
        fix = Fix(output, "job", (Patch("Cart.java", hunks),), (entry.id,), ("X1",), "agent", 0)
        session.queue.refuse_fix(
            fix, Refusal("checks", f"{output.format('Cart.java', 55)}\n{output.format('Tax.java', 2)}")
        )
        job, prompt = prompt_for(session, entry)
        assert any(46 in region.lines for region in job.own.regions)
        assert "Tax.java, from line 2 (read-only)" in prompt and "815" in prompt

"""Release 0.1 stored some reasons only in words. They get their codes when they are read."""

import pytest
from pydantic import TypeAdapter

from sonarremedy.core.model.entry import Entry
from sonarremedy.core.tasks.execution import Execution


@pytest.mark.parametrize(
    ("reason", "code"),
    [
        ("outside --kinds", "outside_flags"),
        ("a security hotspot: for a person to judge", "for_a_person"),
        ("the gate does not need it", "not_for_gate"),
        ("past --limit", "other"),
    ],
)
def test_a_skipped_finding(reason, code):
    assert Entry("f", None, aside="skipped", aside_reason=reason).aside_code == code


@pytest.mark.parametrize(
    ("error", "skipped"), [("It waits for i-1, which did not complete.", True), ("A person stopped it.", False)]
)
def test_a_cancelled_execution(error, skipped):
    stored = {"id": "e", "agent_type": "sonarremedy", "created_at": "", "status": "cancelled", "error": error}
    assert TypeAdapter(Execution).validate_python(stored).skipped is skipped

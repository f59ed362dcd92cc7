import pytest

from sonarremedy.core.errors import UsageError
from sonarremedy.tools.coding_agents.settings import SETTINGS, settings_of


def test_both_spellings_and_a_matching_type_are_accepted():
    camel = settings_of("codex", {"type": "codex", "fullAuto": False}, "here")
    assert camel == settings_of("codex", {"full_auto": False}, "here") != SETTINGS["codex"]()
    assert settings_of("codex", camel.model_dump(), "here") == camel


@pytest.mark.parametrize(
    ("coder", "values", "key"),
    [
        ("copilot", {"fullAuto": True}, "fullAuto"),
        ("codex", {"type": "cursor"}, "type"),
        ("codex", {"sandbox": "none"}, "sandbox"),
        ("codex", {"model": "--yolo"}, "model"),
        ("cursor", {"model": "a\0b"}, "model"),
        ("cursor", {"forceMode": "yes"}, "forceMode"),
        ("claude-code", {"allowedTools": "Read"}, "allowedTools"),
        ("claude-code", {"permissions": {"allowed": []}}, "permissions.allowed"),
    ],
)
def test_a_bad_setting_is_named_with_its_source(coder, values, key):
    with pytest.raises(UsageError, match=f"`{key}` in --agent-config"):
        settings_of(coder, values, "--agent-config")

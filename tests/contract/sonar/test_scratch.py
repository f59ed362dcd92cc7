import pytest

from sonarremedy.core.errors import UserError
from sonarremedy.tools.sonar.client import Address, Sonar


def test_a_creation_that_was_cut_short_carries_on(server, sonar):
    server.projects["shop"].settings["sonar.exclusions"] = {"values": ["old/**"]}
    server.fail("project_tags/set", 500)
    with pytest.raises(UserError):
        sonar.create_scratch("shop", "scratch")
    assert sonar.create_scratch("shop", "scratch") == []
    assert server.projects["scratch"].settings == {"sonar.exclusions": {"values": ["old/**"]}}


def test_a_setting_that_cannot_be_copied_is_named(server, sonar):
    server.projects["shop"].settings["sonar.old"] = {"value": "1"}
    server.fail("settings/set", 400)
    assert sonar.create_scratch("shop", "scratch") == ["The setting sonar.old differs between shop and scratch."]


def test_a_creator_who_may_not_administer_is_told_so(server):
    with Sonar(Address(server.url, server.token_for("provisioning"))) as sonar:
        with pytest.raises(UserError, match="created the Sonar project scratch, but may not configure it"):
            sonar.create_scratch("shop", "scratch")
        assert sonar.permissions("scratch").administer is False


def test_the_original_is_never_its_own_scratch(server, sonar):
    with pytest.raises(UserError, match="not a scratch project"):
        sonar.create_scratch("shop", "shop")
    assert {request.method for request in server.requests} == {"GET"}

import json
import re

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from sonarremedy.app.operations.common.place import Place
from sonarremedy.app.operations.review import inbox
from sonarremedy.app.web.highlighting import files_of
from sonarremedy.app.web.prose import tree_of
from sonarremedy.app.web.site import Site
from sonarremedy.core.errors import Outdated
from support import bug_team
from support.sample_code import ONE_RISKY_FIX
from support.serving import client_of, site, until
from support.tracking import issue


@pytest.mark.slow
def test_every_route_needs_the_token_and_our_own_origin(tracked):
    with site(tracked) as address, client_of(address) as client:
        token = client.headers.pop("Authorization").removeprefix("Bearer ")
        routes = client.get("/openapi.json", params={"token": token}).json()["paths"]
        assert {"/api/issues", "/api/executions/{id}/sync/preview", "/api/agents"} < routes.keys()
        asked = [
            (method, re.sub(r"{\w+}", "x", path)) for path, each in routes.items() for method in each if "/api/" in path
        ]
        for method, path in (*asked, ("get", "/"), ("get", "/static/main.js"), ("get", "/openapi.json")):
            assert client.request(method, path, params={"token": token[:-1]}).status_code == 401, path
        assert client.post("/webhooks/sonar").status_code == 404

        page = client.get("/", params={"token": token})
        assert (
            "default-src 'none'" in page.headers["Content-Security-Policy"] and token not in page.headers["Set-Cookie"]
        )
        assert client.get("/api/issues").status_code == 200
        assert client.post("/api/issues", json={"title": "By cookie alone"}).status_code == 401
        client.headers["Authorization"] = f"Bearer {token}"
        for header in (
            {"Host": "shop.example"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "cross-site"},
        ):
            assert client.post("/api/issues", json={"title": "Foreign"}, headers=header).status_code == 403
        assert client.get("/api/issues").json()["total"] == 0

        assert client.get("/static/..%2Fserver.py").status_code == 404
        assert client.post("/api/runs", json={"check": ["anything"]}).status_code == 400
        wish = {"agent_type": "claude-code", "agent_config": {"mcpServers": {}}}
        assert "cannot be set from here" in client.post("/api/issues/i-1/executions", json=wish).json()["error"]
        tracked.write({".sonarremedy/config.toml": 'check = ["touch ran"]'})
        assert "--approve-checks-sha256" in client.post("/api/runs", json={}).json()["error"]

        socket = address.replace("http", "ws").replace("/?", "/ws?")
        for url, origin in ((socket[:-1], None), (socket, "http://127.0.0.1:1")):
            with pytest.raises(InvalidStatus):
                connect(url, origin=origin, proxy=None)
        with connect(socket, proxy=None) as live:
            live.recv(60)
            name = client.post("/api/issues", json={"title": "Ours", "description": "Text"}).json()["id"]
            until(lambda: "tracker" in json.loads(live.recv(60))["topics"])
        other = client.post("/api/specs", json={"title": "Wish"}).json()["id"]
        client.post("/api/relationships", json={"from_id": name, "to_id": other, "relationship_type": "implements"})
        assert client.get("/api/relationships").json() == {
            "relationships": [{"from": name, "to": other, "type": "implements"}]
        }
        assert [client.get(f"/api/issues/{other}").status_code, client.post("/api/issues", json={}).status_code] == [
            404,
            400,
        ]


@pytest.mark.slow
def test_an_answer_fits_only_what_waits_and_can_be_taken_back_for_a_moment(project, monkeypatch):
    run, place = project.commit(ONE_RISKY_FIX).recover().json["run"], Place.find(project.root)
    [[item]] = [group.items for group in inbox.inbox(place, None).groups]
    with pytest.raises(Outdated):
        inbox.leave(place, run, "approve", [item.id, "0123456789"], "")
    monkeypatch.setattr(inbox, "UNDO_SECONDS", 3600)
    left = inbox.leave(place, run, "approve", [item.id], "")
    assert project.recover().counts["blocked"] == 1 and not inbox.inbox(place, None).groups
    with pytest.raises(Outdated):
        inbox.leave(place, run, "reject", [item.id], "")
    inbox.take_back(place, run, left.key)
    monkeypatch.setattr(inbox, "UNDO_SECONDS", 0)
    left = inbox.leave(place, run, "approve", [item.id], "")
    with pytest.raises(Outdated):
        inbox.take_back(place, run, left.key)
    assert "blocked" not in project.recover().counts


def test_a_hotspot_waits_in_the_inbox_though_it_is_out_of_scope(project, tmp_path, monkeypatch):
    hotspot = {"key": "h1", "component": "shop:plugin.py", "project": "shop", "ruleKey": "python:S5332", "line": 1}
    hotspot |= {"message": "Is this safe?", "status": "TO_REVIEW", "vulnerabilityProbability": "LOW"}
    (export := tmp_path / "hotspots.json").write_text(json.dumps({"hotspots": [hotspot]}))
    run, place = project.commit(ONE_RISKY_FIX).recover("--export", export).json["run"], Place.find(project.root)
    [group] = inbox.inbox(place, None).groups
    monkeypatch.setattr(inbox, "UNDO_SECONDS", 0)
    inbox.leave(place, run, "dismiss", [group.items[0].id], "It is local")
    assert group.kind == "finding" and project.recover("--export", export).counts == {"dismissed": 1}


@pytest.mark.slow
def test_a_restart_loses_no_answer_and_no_execution(tracked, model):
    run = tracked.commit(ONE_RISKY_FIX | bug_team.FILES).recover().json["run"]
    name, release = issue(tracked, "Work"), []

    def script(prompt):
        until(lambda: release)
        return json.dumps({"summary": "Done.", "edits": [bug_team.edit("fee.py", "", "FEE = 1\n")]})

    model.script = script
    with site(tracked, *model.flags) as address, client_of(address) as client:
        made = client.post(f"/api/issues/{name}/executions").json()["id"]
        [item] = client.get("/api/review").json()["groups"][0]["items"]
        assert (
            client.post(f"/api/runs/{run}/answers", json={"verdict": "approve", "ids": [item["id"]]}).status_code == 201
        )
    release.append(True)
    with site(tracked) as again, client_of(again) as client:
        assert again.partition("?")[2] == address.partition("?")[2]
        assert client.get(f"/api/executions/{made}/stream").text.endswith('data: {"status": "completed"}\n\n')
        until(lambda: client.get(f"/api/runs/{run}").json()["status"] == "done")
        assert '"status":"done"' in client.get(f"/api/runs/{run}/stream").text
        assert client.get(f"/api/executions/{made}/changes/file", params={"path": "../x"}).status_code == 422
        assert client.post(f"/api/executions/{made}/sync/squash", json={"seen": "older"}).status_code == 409


def test_a_run_from_a_page_keeps_a_cap_of_zero_and_not_a_one_off_review(project):
    project.commit(ONE_RISKY_FIX).recover("--max-cost", "0", "--review", "none", "--rule", "F541")
    here = Site(Place.find(project.root), {}, None)
    assert [word for word in here.words(here.settings()[1]) if "--check=" not in word] == ["--max-cost=0.0"]


@pytest.mark.slow
def test_landing_waits_for_an_answer_that_could_still_be_taken_back(project):
    run, place = project.commit(ONE_RISKY_FIX).recover().json["run"], Place.find(project.root)
    inbox.leave(place, run, "approve", [inbox.inbox(place, None).groups[0].items[0].id], "")
    assert project.json("land", "--execute")["parked"] == 0 and "plugin" not in project.read("boxes.py")


def test_markdown_that_nests_without_end_is_shown_as_text():
    assert tree_of(text := "*a " * 3000 + "b" + " a*" * 3000, {})[0][2] == [text]


def test_a_diff_is_read_by_its_counts_and_shown_as_its_own_text():
    [file] = files_of("--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1,2 @@\n--- a/note\n-SELECT a\n+SELECT b\u202e\n+\tFROM t\n")
    rows = file["hunks"][0]
    assert ["".join(text for _, text in row["pieces"]) for row in rows] == [
        "-- a/note",
        "SELECT a",
        "SELECT b\\u202e",
        "\tFROM t",
    ]
    assert file["path"] == "q.sql" and rows[1]["pieces"][0] == ("k", "SELECT")

"""A fleet in the browser."""

import pytest

from support.browser import browsing, examine, go, press, sees
from support.project import Project
from support.sample_code import ONE_RISKY_FIX
from support.serving import client_of, site, until

pytestmark = pytest.mark.slow
pytest.importorskip("dbos")
PLANTED = "<script>planted=1</script><img src=x onerror=planted=1>"


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_following_reviewing_and_retrying_across_repositories(fleet):
    fleet.add("cart", ONE_RISKY_FIX)
    fleet.add("till", ONE_RISKY_FIX)
    fleet.add("red", ONE_RISKY_FIX | {"check.py": f"raise SystemExit('{PLANTED}')\n"})
    fleet.submit()
    with site(Project.at(fleet.root), *fleet.flags) as address, browsing(address) as page:
        sees(page, "No worker is alive")
        fleet.start()
        until(lambda: fleet.statuses() == {"cart": "blocked", "red": "failed", "till": "blocked"})
        sees(page, "with 1 failed")
        waiting = page.get_by_role("link", name="1 finding waiting for your review")
        waiting.nth(1).wait_for()
        assert waiting.count() == 2
        page.get_by_role("button", name="Log").click()
        sees(page, PLANTED)
        examine(page)
        press(page, "Close")

        go(page, "Review")
        sees(page, "2 waiting")
        sees(page, "import plugin")
        examine(page)
        page.keyboard.press("j")
        page.locator(".pane").get_by_role("link", name="remotes/till").wait_for()
        page.keyboard.press("a")
        sees(page, "1 waiting")
        until(lambda: fleet.statuses()["till"] == "done")
        assert ["plugin" in fleet.on_branch(name, "boxes.py") for name in ("cart", "till")] == [True, False]

        fleet.source("red").commit({"check.py": ONE_RISKY_FIX["check.py"]}).git("push", "origin", "main")
        go(page, "Repositories")
        press(page, "Retry those stopped short")
        sees(page, "with 0 failed")
        page.get_by_role("link", name="remotes/till").click()
        sees(page, "Burn-down")
        sees(page, fleet.branches("till")[0])
        examine(page)

        with client_of(address) as client:
            assert client.post("/api/runs", json={}).status_code in (404, 405)
            assert client.post("/api/fleet/cancel", json={"names": ["nothing"]}).status_code == 404
            assert client.post("/api/runs/cart/stop").status_code == 204
            assert client.get("/api/runs/cart").json()["status"] == "interrupted"
            assert client.get("/api/fleet", headers={"Authorization": "Bearer wrong"}).status_code == 401

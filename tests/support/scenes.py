"""Uses of the product that leave something stored. `scripts/format_samples.py` keeps a sample of each."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest import mock

from sonarremedy.app.operations.common.place import Place

from . import bug_team, sonar_shop
from .fleet import Fleet
from .outside_agent import answer
from .project import RULES, cli
from .sample_code import GOOD_EDIT, ONE_RISKY_FIX, PARSER, parsers
from .scripted_model import in_turn, rewriting
from .serving import deliver, serving, until
from .tracking import issue, spec

CHECK = "python check.py"
UNITTEST = "python -m unittest discover -s tests -t ."
SCENES = {}
_CART = "file:///remotes/cart.git"
_REPORTING = """
assert parser0.parse("x") == 0
with open("junit.xml", "w") as report:
    report.write('<testsuite><testcase classname="shop" name="all"/></testsuite>')
"""


def scene(function):
    """It is given a `World`, and the stand-ins that its other parameters name: `model`, `sonar` and `github`."""
    SCENES[function.__name__.replace("_", "-")] = function
    return function


def _drop_checkpoints(project):
    """They are large, and two samples keep theirs. The others show that losing them loses nothing."""
    (project.root / ".sonarremedy/checkpoints.sqlite3").unlink()


@scene
def recovery(world, model):
    """Kept, parked, deferred and dismissed findings, an answer that waits, and the run's archive."""
    model.script = lambda prompt: rewriting(*GOOD_EDIT)(prompt) if "parser0.py" in prompt else "DEFER it is too hard"
    check = "import parser0\n" + ONE_RISKY_FIX["check.py"] + _REPORTING
    files = ONE_RISKY_FIX | {f"parser{n}.py": PARSER for n in range(4)} | {"check.py": check, "ruff.toml": RULES}
    project = world.project.commit(files | {".gitignore": "junit.xml\n"})
    done = project.recover(*model.flags, "--test-report", "junit.xml", check=CHECK)
    assert done.counts == {"fixed": 3, "blocked": 1, "deferred": 3}, done
    project.json("dismiss", "--path", "parser2.py", "--reason", "It is generated.")
    with Place.find(project.root).state.locked():
        assert not project.json("dismiss", "--path", "parser3.py", "--reason", "It is vendored.")["carried_out"]
    project.json("state", "export", project.root / "state.json.gz")
    world.facts = {"run": done.json["run"]}


@scene
def outside_agent(world):
    """A job that is answered, and one that is not, also as an archive."""
    project = world.project.commit(parsers(2) | {"ruff.toml": RULES})
    with mock.patch("sonarremedy.agents.recovery.leases.LEASE_SECONDS", 100 * 365 * 24 * 3600):
        jobs = project.recover("--review", "none", check=CHECK).json["jobs"]
    answer(next(job for job in jobs if job["path"] == "parser0.py"))
    world.facts["archive_sha256"] = project.json("state", "export", project.root / "state.json.gz")["checks_sha256"]
    _drop_checkpoints(project)


@scene
def bug_at_its_gate(world, model):
    case = bug_team.Case(world.project, model)
    assert case.start(check=UNITTEST).json["phase"] == "approval"


@scene
def bug_fixed(world, model):
    """With the lessons that it left, and one that the team shares."""
    assert bug_team.Case(world.project, model).through(check=UNITTEST)["status"] == "done"
    world.project.json("lessons", "add", "Prices are in cents.", "--tag", "rule:E722", "--share")
    _drop_checkpoints(world.project)


@scene
def bug_with_an_outside_agent(world):
    waiting = world.project.commit(bug_team.FILES).cli(
        "bugfix", bug_team.REPORT, "--check", UNITTEST, "--execute", "--json"
    )
    job = json.loads(Path(waiting.json["jobs"][0]["job_path"]).read_bytes())
    Path(job["proposal_path"]).write_text(json.dumps(job["proposal_template"] | {"answer": bug_team.DIAGNOSIS}))
    _drop_checkpoints(world.project)


@scene
def tracker(world, model):
    """A spec with feedback, two linked issues, and an execution that is not synced."""
    project = world.project.commit(bug_team.FILES)
    project.json("init", "--tracker")
    project.git("add", ".")
    project.git("commit", "--quiet", "--message", "Track")
    wish = spec(project, "Fees", "-d", "A fee is one cent.")
    project.json("feedback add", wish, "-c", "Never round.", "--line", "1")
    first, second = (issue(project, title, "-d", f"[[{wish}]]{{ implements }}") for title in ("Add a fee", "Charge it"))
    project.json("link", first, second, "--type", "blocks")
    model.script = in_turn(json.dumps({"summary": "Added it.", "edits": [bug_team.edit("fee.py", "", "FEE = 1\n")]}))
    execution = project.json("execution start", first, "--check", UNITTEST, *model.flags, "--execute")
    world.facts = {"spec": wish, "issues": [first, second], "execution": execution["id"]}
    _drop_checkpoints(project)


@scene
def settings(world):
    """Its commands name programs that no machine has, so that their digests are the same on all."""
    project = world.project.commit({"a.py": "x = 1  # NOSONAR\n", "made/b.py": "y = 1  # NOSONAR\n"})
    project.commit({"package.json": '{"scripts": {"test": "jest"}}\n', "package-lock.json": "{}\n"})
    project.json("detect-checks", "--output", project.root / "detected.json")
    checks = {"format": 1, "timeout": 60, "checks": ["shop-test", {"command": "shop-lint", "folder": "made"}]}
    skill = "---\nname: shop\ndescription: Ours.\nrules:\n  - ids: E722\n    guidance: Catch ValueError.\n---\nCents.\n"
    project.write(
        {
            ".sonarremedy/checks.json": json.dumps(checks),
            ".sonarremedy/skills/shop/SKILL.md": skill,
            ".sonarremedy-hooks.json": '{"pre-push": [["shop-test", "-q"]]}\n',
        }
    )
    project.json("init", "--editor", "claude")
    for key, value in {"max_cost": "5", "checks": ".sonarremedy/checks.json", "api_key_env": "SHOP_KEY"}.items():
        project.json("config", "set", key, value)
    project.json("rules", "allow", "nosonar", "--path", "made", "--reason", "It is generated.")
    saved = cli("configure-project", "--name", "shop", "--local-path", project.root, "--workers", "3")
    assert saved.code == 0, saved
    digests = world.facts["approved"] = []
    while (result := project.cli("slice", "--execute", "--approve-checks-sha256", ",".join(digests))).code:
        digest = re.search(r"sha256 (\w{64})", result.error)
        assert digest, result
        digests.append(digest[1])


@scene
def sonar_project(world, sonar, github):
    """Fetched findings, a run of single steps on them, and a webhook's delivery with its comment."""
    project = sonar_shop.analyse(world.project.commit(sonar_shop.SHOP))
    project.git("clean", "-fdxq")
    project.git("push", "--quiet", "origin", "main")
    project.json("fetch", "--output", project.root / "fetched.json", "--execute")
    with serving(project, "--severity", "minor") as url:
        assert deliver(url, {"taskId": "1", "status": "SUCCESS", "project": {"key": "shop"}}) == 202
        with closing(sqlite3.connect(project.root / ".sonarremedy/queue.sqlite3")) as database:
            until(lambda: database.execute("SELECT due FROM deliveries").fetchall() == [(None,)])
    project.json("slice", "--execute")
    world.facts = {"comments": github.comments}


@scene
def pull_requests(world, github):
    """One that is open, and one that a person closed."""
    project = world.project.commit(ONE_RISKY_FIX | {"ruff.toml": RULES})
    project.git("push", "--quiet", "origin", "main")
    project.recover("--rule", "F541,UP004", check=CHECK)
    project.json("pr", "--execute")
    next(pull for pull in github.pulls if "F541" in pull["title"])["state"] = "closed"
    project.git("clean", "-fdxq")  # A nightly job has only the marks.
    project.git("branch", "-D", *project.git("branch", "--list", "sonarremedy/*").split())
    world.facts = {"pulls": github.pulls}


def usual_fleet(world):
    """In SQLite, in the user's own folder. Git takes the manifest's URL to the world's remote."""
    Path.home().mkdir(exist_ok=True)
    world.project.git("config", "--global", f"url.{world.remote.root.as_posix()}.insteadOf", _CART)
    fleet = Fleet(world.root)
    fleet.flags, fleet.remotes = (), {"cart": world.remote}
    return fleet


@scene
def fleet(world):
    """A manifest, and its repository with a pushed branch, a parked fix and an answer that waits for a worker."""
    project = world.project.commit(ONE_RISKY_FIX | {"ruff.toml": RULES})
    world.add_remote()
    project.git("push", "--quiet", "origin", "main")
    limits = "format_version = 1\n\n[fleet]\nmax_cost = 25\nrequests_per_minute = 600\n"
    project.write({"fleet.toml": f'{limits}\n[defaults]\ncheck = ["{CHECK}"]\n\n[[repository]]\nurl = "{_CART}"\n'})
    with usual_fleet(world) as made:
        made.json("fleet submit", project.root / "fleet.toml", "--execute")
        [cart] = made.work()["repositories"]
        made.json("approve", "--fleet", "--all")
    world.facts["run"] = cart["run"]
    for file in world.places["user-state"].glob("fleet/fleet.dbos.*"):
        file.unlink()  # DBOS migrates its own, and they name the machine.

"""A fix that spans files is one commit, whoever proposes it, and earns credit only for what it fixes."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from sonarremedy.tools.runners.commands import command_line
from support.project import Project
from support.serving import until

CALLER = "from shop.sums import _addUp\n\n\ndef total(a):\n    return _addUp(a)\n"
RENAMED = ["shop/bill.py", "shop/cart.py", "shop/sums.py"]
SHOP = {
    ".gitignore": "__pycache__/\n",
    "ruff.toml": '[lint]\nselect = ["N802", "E711", "PLR0917"]\nunfixable = ["ALL"]\n',
    "check.py": "from shop import bill, cart\n\nassert cart.total(1) == 2 and bill.total(1) == 2\n",
    "shop/__init__.py": "",
    "shop/sums.py": "def _addUp(a):\n    return a + 1\n",
    "shop/cart.py": CALLER,
    "shop/bill.py": CALLER,
}
FIXER = """import pathlib
for file in pathlib.Path("shop").glob("*.py"):
    file.write_bytes(file.read_bytes().replace(b"dUp", b"d_up"))
"""


def python(script):
    return command_line([sys.executable, "-S", script])


def replace_in_job(waiting, *pairs):
    """In every region that the job shows, and nowhere else."""
    job = json.loads(Path(waiting["job_path"]).read_bytes())
    for edit in job["proposal_template"]["edits"]:
        edit["replacements"] = []
        for old in (region["text"] for region in job["regions"] if region["path"] == edit["path"]):
            new = old
            for pair in pairs:
                new = new.replace(*pair)
            edit["replacements"] += [{"old": old, "new": new}] * (new != old)
    Path(waiting["proposal_path"]).write_text(json.dumps(job["proposal_template"]), encoding="utf-8")


def files_of(project, commit):
    return project.git("show", "--format=", "--name-only", commit).splitlines()


@pytest.fixture
def shop(project):
    return project.commit(SHOP)


def test_a_rename_across_three_files_is_one_commit_that_is_rejected_whole(shop):
    shop.commit({"shop/cart.py": f"{CALLER}\n\ndef lacks(a):\n    return a == None\n"})
    [first] = shop.recover().json["jobs"]
    if first["path"] == "shop/cart.py":  # No two jobs hold one file.
        replace_in_job(first, ("== None", "is None"))
        [first] = shop.recover("--review", "none").json["jobs"]
    replace_in_job(first, ("_addUp", "_add_up"))
    assert shop.recover("--review", "risky").counts == {"fixed": 2}
    [fix] = [fix for fix in shop.report()["fixes"] if fix["rules"] == ["N802"]]
    assert (files_of(shop, shop.branch), "same_code" in fix["evidence"]) == (RENAMED, True)
    shop.cli("reject", fix["id"])
    assert shop.git("diff", "--name-only", "main", shop.branch) == "shop/cart.py"
    assert "_add_up" not in shop.on_branch("shop/cart.py")


@pytest.mark.slow
@pytest.mark.parametrize(("meanwhile", "lands"), [("# Bills.", True), ("LATE = 'shop.sums._addUp'", False)])
def test_a_fixers_rename_lands_whole_on_a_moved_branch_unless_a_new_use_has_appeared(shop, meanwhile, lands):
    shop.commit({"fix.py": FIXER})
    assert shop.recover("--fixer", python("fix.py")).counts == {"fixed": 1}
    assert files_of(shop, shop.branch) == RENAMED
    shop.commit({"shop/__init__.py": f"{meanwhile}\n", "shop/bill.py": f'"""Bills."""\n{CALLER}'})
    shop.cli("land", "--execute")
    assert (files_of(shop, "main") == RENAMED) == lands
    assert {"_add_up" in shop.read(path) for path in RENAMED} == {lands}


@pytest.mark.slow
def test_a_rename_stays_whole_through_a_kill_and_in_a_pull_request(shop, remote, github, tmp_path, open_tmp_path):
    stall = (
        f"import pathlib, time\nseen = pathlib.Path({str(tmp_path / 'seen')!r})\n"
        "if 'd_up' in pathlib.Path('shop/sums.py').read_text() and not seen.exists():\n"
        "    seen.touch()\n    time.sleep(600)\n"
    )
    shop.commit({"fix.py": FIXER, "check.py": stall + SHOP["check.py"]}).git("push", "origin", "main")
    process = shop.start("--fixer", python("fix.py"))
    until((tmp_path / "seen").exists)
    process.kill()
    process.communicate()
    assert shop.recover("--fixer", python("fix.py")).counts == {"fixed": 1}
    [pull] = shop.json("pr", "--execute")["pull_requests"]
    assert (len(shop.subjects()), files_of(remote, pull["branch"])) == (1, RENAMED)
    shop.cli("reject", shop.report()["fixes"][0]["id"])
    assert shop.subjects() == []


@pytest.mark.slow
def test_a_fix_that_uses_a_new_name_leaves_the_branch_with_the_rename(shop):
    shop.commit({"shop/sums.py": f"{SHOP['shop/sums.py']}\n\ndef after(a):\n    return a + 1 if a != None else 0\n"})
    [job] = shop.recover().json["jobs"]
    replace_in_job(job, ("_addUp", "_add_up"))
    [job] = shop.recover().json["jobs"]
    replace_in_job(job, ("a + 1 if a != None", "_add_up(a) if a is not None"))
    assert shop.recover("--review", "none").counts == {"fixed": 2}
    shop.cli("reject", next(fix["id"] for fix in shop.report()["fixes"] if fix["rules"] == ["N802"]))
    assert shop.subjects() == []


def test_an_analyzers_own_fix_may_span_files(shop):
    def change(path, *places):
        edits = [
            {
                "deletedRegion": {
                    "startLine": n,
                    "startColumn": at,
                    "endColumn": at + 6,
                    "snippet": {"text": "_addUp"},
                },
                "insertedContent": {"text": "_add_up"},
            }
            for n, at in places
        ]
        return {"artifactLocation": {"uri": path}, "replacements": edits}

    changes = [change("shop/sums.py", (1, 5)), *(change(path, (1, 23), (5, 12)) for path in RENAMED[:2])]
    flags = export(shop, ("shop/sums.py", 1, "Rename it"), fixes=[{"artifactChanges": changes}])
    assert shop.recover(*flags).counts == {"fixed": 1}
    assert files_of(shop, shop.branch) == RENAMED


@pytest.mark.slow
def test_a_model_changes_a_private_signature_and_its_callers(shop, model):
    caller = CALLER.replace("_addUp(a)", "_add(a, 1, 0, 0, 0, 0)").replace("_addUp", "_add")
    owner = "def _add(a, b, c, d, e, f):\n    return a + b + c + d + e + f\n"
    shop.commit({"shop/sums.py": owner, "shop/cart.py": caller, "shop/bill.py": caller})
    model.script = lambda _: json.dumps(
        {
            "status": "proposed",
            "edits": [
                {"path": path, "replacements": [{"old": old, "new": new}]}
                for path, old, new in [
                    ("shop/sums.py", "e, f)", "e, *, f)"),
                    *((path, "0, 0)", "0, f=0)") for path in RENAMED[:2]),
                ]
            ],
        }
    )
    assert shop.recover(*model.flags, "--answer-format", "json").counts == {"fixed": 1}
    assert "_add(a, 1, 0, 0, 0, 0)" in model.prompts[0]
    assert files_of(shop, shop.branch) == RENAMED


LINT = """import json, re
results = []
for number, line in enumerate(open("sums.py"), 1):
    for rule, pattern, message in (
        ("NAME", r"def _\\w*[A-Z]", "Rename it"),
        ("TWIN", r"def _add[U]p", "Merge this with its twin"),
        ("NONE", r"== None", "Compare by identity"),
        ("DEEP", r"^ {12}\\S", "Nested too deeply"),
    ):
        place = {"artifactLocation": {"uri": "sums.py"}, "region": {"startLine": number}}
        if re.search(pattern, line):
            results.append({"ruleId": rule, "message": {"text": message}, "locations": [{"physicalLocation": place}]})
print(json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": results}]}))
"""
DEEP = "    if b:\n        for each in a:\n            print(each)\n        print(b)\n    print(a == None)\n"
FLAT = "    _show(a, b)\n    return a\n\n\ndef _show(a, b):\n    for each in a if b else ():\n        print(each)\n"


def test_a_hidden_or_moved_finding_earns_nothing_and_comes_back_with_the_fix_gone(tmp_path):
    source = f"def _addUp(a):\n    return a\n\n\ndef show(a, b):\n{DEEP}    return a\n\n\nONE = _addUp(1)\n"
    project = Project(tmp_path / "sums").commit({"sums.py": source, "lint.py": LINT, "check.py": "import sums\n"})
    flags = ("--analyzer", python("lint.py"), "--review", "none")
    [job] = project.recover(*flags).json["jobs"]
    moved = f"{FLAT}    if b:\n        print(b)\n    print(a == None)"
    replace_in_job(job, ("_addUp", "_add_up"), (f"{DEEP}    return a", moved))
    result = project.recover(*flags)
    assert result.counts == {"fixed": 2, "deferred": 1, "pending": 1}
    [finding] = json.loads(Path(result.json["jobs"][0]["job_path"]).read_bytes())["findings"]
    assert project.on_branch("sums.py").split("\n")[finding["line"] - 1] == "    print(a == None)"
    assert "TWIN" not in project.git("log", f"main..{project.branch}")
    for fix in project.report()["fixes"]:
        project.cli("reject", fix["id"])
    findings = json.loads(Path(project.recover(*flags).json["jobs"][0]["job_path"]).read_bytes())["findings"]
    assert [(each["rule"], each["line"]) for each in findings] == [("TWIN", 1), ("NONE", 10)]


def export(project, *findings, **more):
    results = [
        {
            **more,
            "ruleId": "X1",
            "message": {"text": message},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": path}, "region": {"startLine": line}}}],
        }
        for path, line, message in findings
    ]
    report = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": results}]}
    (file := project.root.parent / "report.sarif").write_text(json.dumps(report))
    return "--export", file


def settle(project, flags, check, *pairs):
    result = project.recover(*flags, check=check)
    while result.json["jobs"]:
        for job in result.json["jobs"]:
            replace_in_job(job, *pairs)
        result = project.recover(*flags, "--attempts", "1", check=check)
    return sorted((sorted(fix["paths"]), fix["state"]) for fix in project.report()["fixes"])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_java_members_of_a_package_are_followed_unless_reflection_names_them(tmp_path):
    def unit(name, body):
        return {f"src/main/java/shop/{name}.java": f"package shop;\n\npublic class {name} {{\n{body}\n}}\n"}

    files = {
        ".gitignore": "out/\n",
        **unit("Sums", "    static int add_up(int a) {\n        return a + 1;\n    }"),
        **unit("Cart", "    public int total(int a) {\n        return Sums.add_up(a);\n    }"),
        **unit("Tax", "    static int tax(int a, int spare) {\n        return a * 2;\n    }"),
        **unit("Bill", "    public int due(int a) {\n        return Tax.tax(a, 0);\n    }"),
        **unit("Hook", "    static void on_start() {\n    }"),
        **unit("Boot", "    public void go() {\n        Hook.on_start();\n    }"),
        "src/main/resources/hooks.conf": "start = shop.Hook#on_start\n",
    }
    project, path = Project(tmp_path / "shop").commit(files), "src/main/java/shop/{}.java".format
    flags = export(
        project,
        (path("Sums"), 4, "Rename this method"),
        (path("Tax"), 4, "Remove this unused parameter"),
        (path("Hook"), 4, "Rename this method"),
    )
    check = command_line(["javac", "-d", "out", *(name for name in files if name.endswith(".java"))])
    pairs = (
        ("add_up", "addUp"),
        (", int spare", ""),
        ("a, 0", "a"),
        ("void on_start", "void onStart"),
        (".on_s", ".onS"),
    )
    assert settle(project, flags, check, *pairs) == [
        ([path("Bill"), path("Tax")], "proven"),
        ([path("Boot"), path("Hook")], "parked"),
        ([path("Cart"), path("Sums")], "proven"),
    ]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_an_edit_that_does_not_compile_keeps_no_later_fix_in_its_file_from_being_proven(tmp_path):
    methods = "".join(
        f"    public int {name}(int a) {{\n        return ({name}(a));\n    }}\n\n" for name in ("one", "two")
    )
    project = Project(tmp_path / "shop").commit({".gitignore": "out/\n", "Cart.java": f"class Cart {{\n{methods}}}\n"})
    flags = export(project, ("Cart.java", 3, "Remove these brackets"), ("Cart.java", 7, "Remove these brackets"))
    pairs = ("(one(a))", "one(b)"), ("(two(a))", "two(a)")
    assert (["Cart.java"], "proven") in settle(project, flags, "javac -d out Cart.java", *pairs)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_javascript_exports_of_a_private_package_are_followed(tmp_path):
    files = {
        "package.json": '{"private": true, "type": "module"}',
        "sums.js": "export function add_up(a) {\n  return a + 1;\n}\n",
        "cart.js": "import { add_up } from './sums.js';\n\nexport function total(a) {\n  return add_up(a);\n}\n",
        "tax.js": "export function tax(spare, a) {\n  return a * 2;\n}\n",
        "bill.js": "import { tax } from './tax.js';\n\nexport function due(a) {\n  return tax(0, a);\n}\n",
        "check.js": "import { total } from './cart.js';\nimport { due } from './bill.js';\ntotal(1);\ndue(2);\n",
    }
    project = Project(tmp_path / "shop").commit(files)
    flags = export(project, ("sums.js", 1, "'add_up' is not in camel case"), ("tax.js", 1, "Unused parameter"))
    assert settle(project, flags, "node check.js", ("add_up", "addUp"), ("spare, ", ""), ("0, a", "a")) == [
        (["bill.js", "tax.js"], "proven"),
        (["cart.js", "sums.js"], "proven"),
    ]

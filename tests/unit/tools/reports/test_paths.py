from pathlib import Path

import pytest

from sonarremedy.tools.reports.reported import ReportedFinding


@pytest.fixture
def resolve(place):
    """Each path's tracked file, or the word in its reason that says why it has none."""

    def resolve(paths, tracked, base="", **options):
        reported = [ReportedFinding("R", "m", path, base) for path in paths.split()]
        findings = place(reported, dict.fromkeys(tracked.split(), ""), **options)
        words = ("ambiguous", "outside", "not")
        return " ".join(next(w for w in words if w in f.unplaced) if f.unplaced else f.path for f in findings)

    return resolve


@pytest.mark.parametrize(
    ("paths", "tracked", "expected"),
    [
        ("/checkout/src/a.py", "src/a.py a.py", "src/a.py"),
        ("/checkout/build/a.py", "a.py", "not"),
        ("/checkout/A.py", "a.py", "not"),
        ("/checkout/../other/a.py", "a.py", "outside"),
        ("/checkout/src/../a.py", "a.py", "a.py"),
        ("/checkout/a.py /usr/lib/util.py", "a.py util.py", "a.py outside"),
        ("/ci/repo/src/a.py", "src/a.py a.py", "src/a.py"),
        ("/ci/app/main.py /ci/app/b.py", "main.py app/main.py b.py", "main.py b.py"),
        ("/ci/r/a.py /ci/r/gen/b.py", "a.py b.py", "a.py not"),
        ("/r/a.py /r/b.py /r/out/a.py /r/out/b.py", "a.py b.py", "a.py b.py not not"),
        ("/ci/r/node_modules/x/index.js", "index.js", "not"),
        ("/ci/r/vendor/util.py", "src/util.py", "not"),
        ("/agent1/src/a.py /agent2/src/b.py", "src/a.py src/b.py", "src/a.py src/b.py"),
        ("/app/index.js /app/src/b.js", "index.js web/index.js web/src/b.js", "web/index.js web/src/b.js"),
        ("/app/a.js /app/b.js", "x/a.js x/b.js y/a.js y/b.js", "ambiguous ambiguous"),
        ("D:/A/Repo/SRC/Cart.cs", "src/cart.cs", "src/cart.cs"),
        ("D:/r/Cart.cs D:/r/CART.cs", "Cart.cs cart.cs", "Cart.cs ambiguous"),
        ("/Users/x/cafe\u0301.py /checkout/cafe\u0301.py", "caf\u00e9.py", "outside caf\u00e9.py"),
        ("/Users/x/caf\u00e9.py", "cafe\u0301.py", "cafe\u0301.py"),
        ("../a.py src/../../a.py https://example.org/a.py", "a.py", "outside outside outside"),
        ("Boot.java Log.java", "a/Boot.java a/Log.java b/Log.java", "a/Boot.java ambiguous"),
        ("x/A.java x/B.java y/C.java", "m/x/A.java m/x/B.java n/y/C.java", "m/x/A.java m/x/B.java n/y/C.java"),
        ("src/a.js src/b.js", "web/src/a.js web/src/b.js api/src/a.js", "web/src/a.js web/src/b.js"),
        ("src/a.js", "web/src/a.js api/src/a.js", "ambiguous"),
        ("src/a.js", "src/a.js web/src/a.js", "src/a.js"),
        ("index.js src/b.js", "index.js web/index.js web/src/b.js", "web/index.js web/src/b.js"),
        ("src/a.py gone.py", "src/a.py lib/gone.py", "src/a.py not"),
        ("repo/a.py repo/src/b.py", "a.py src/b.py", "a.py src/b.py"),
        ("build/src/a.py", "src/a.py", "not"),
        ("src", "src/a.py", "not"),
    ],
)
def test_paths(paths, tracked, expected, resolve):
    assert resolve(paths, tracked) == expected


def test_project_folder_is_tried_first(resolve):
    tracked = "a.js b.js web/a.js lib/c.js"
    assert resolve("a.js b.js ../lib/c.js ../../a.js", tracked, folder="web") == "web/a.js b.js lib/c.js outside"
    assert resolve("/app/a.js", tracked, folder="web") == "web/a.js"


def test_paths_of_one_sonar_project_share_their_folder(resolve):
    tracked = "web/a.js web/b.js web/c.js api/a.js api/gone.js"
    assert resolve("a.js b.js c.js gone.js", tracked, base="sonar shop") == "web/a.js web/b.js web/c.js not"


def test_untracked_file_on_disk_is_not_taken_for_a_namesake(resolve, tmp_path):
    assert resolve("gen.py", "lib/gen.py", roots=[tmp_path]) == "lib/gen.py"
    (tmp_path / "gen.py").touch()
    assert resolve("gen.py", "lib/gen.py", roots=[tmp_path]) == "not"


def test_every_root_stands_for_the_repository(resolve):
    roots = [Path("/checkout"), Path("C:/Work/Tree")]
    assert resolve("/checkout/a.py /c:/work/tree/A.PY C:/Work/Tree/out/a.py", "a.py", roots=roots) == "a.py a.py not"

import errno
import os
import random
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from sonarremedy.core.errors import Blocked, UserError
from sonarremedy.tools.git.checkout import Checkout
from sonarremedy.tools.git.landing import Landing
from sonarremedy.tools.git.publish import publish
from sonarremedy.tools.git.workspace import AgentFolder
from support.project import Project

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and fork")

BASE = {"a.py": "a = 1\n", "pkg/b.py": "b = 1\n", "old/c.py": "c = 1\n", "other.py": "d = 1\n", ".gitignore": "*.gen\n"}
STEPS = [{"a.py": "a = 2\n", "new/deep/e.gen": "e = 2\n"}, {"pkg/b.py": "b = 2\n", "old/c.py": None, "f.py": "f = 2\n"}]
LANDED = {path: text for step in STEPS for path, text in step.items()}


class Scene:
    """A checkout, and commits that wait to be landed in it."""

    def __init__(self, project, steps=STEPS):
        self.project, self.root, self.base, self.steps = project, project.root, project.git("rev-parse", "HEAD"), []
        project.git("switch", "--quiet", "--create", "fixes")
        for step in steps:
            project.git("rm", "-q", "--ignore-unmatch", "--", "none", *(path for path in step if step[path] is None))
            project.write(written := {path: text for path, text in step.items() if text is not None})
            project.git("add", "--force", "--", *written)
            project.git("commit", "--quiet", "--message", "Fix")
            self.steps.append((project.git("rev-parse", "HEAD"), "Fix\n"))
        project.git("switch", "--quiet", "main")

    def land(self, mode="preserve"):
        landing = Landing(Checkout(self.root, ""), "run")
        landing.undo_unfinished()
        if mode == "stage":
            return landing.stage(self.base, self.steps[-1][0])
        return landing.commit(self.base, self.steps[-1:] if mode == "squash" else self.steps, self.root.parent / "tmp")

    def undo(self):
        Landing(Checkout(self.root, ""), "run").undo_unfinished()

    def hook(self, script, name="pre-commit"):
        (file := self.root / ".git/hooks" / name).write_text(f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)
        return file

    def files(self):
        every = (path for path in self.root.rglob("*") if ".git" not in path.parts)
        return {path.relative_to(self.root).as_posix(): described(path) for path in every}

    def index(self):
        return {line.partition("\t")[2]: line for line in self.project.git("ls-files", "--stage", "-v").splitlines()}

    def state(self):
        return self.files(), self.index(), self.project.git("rev-parse", "HEAD")

    def refused(self, told, mode="preserve"):
        before = self.state()
        with pytest.raises(UserError, match=told):
            self.land(mode)
        assert self.state() == before


def described(path):
    if path.is_symlink():
        return os.readlink(path), "link"
    return None if path.is_dir() else (path.read_bytes(), stat.S_IMODE(path.stat().st_mode))


@pytest.fixture(scope="module")
def template():
    return {}


@pytest.fixture
def scene(template, tmp_path, tmp_path_factory):
    if not template:
        template["scene"] = Scene(Project(tmp_path_factory.mktemp("template")).commit(BASE))
    made = Scene.__new__(Scene)
    root = shutil.copytree(template["scene"].root, tmp_path / "project")
    vars(made).update(vars(template["scene"]), root=root, project=Project.at(root))
    return made


def edit(scene, path):
    (file := scene.root / path).parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(b"mine " + path.encode())


def staged(scene, path):
    edit(scene, path)
    scene.project.git("add", "--force", path)


def only_staged(scene, path):
    staged(scene, path)
    scene.project.write({path: BASE[path]}) if path in BASE else (scene.root / path).unlink()


def flagged(flag):
    def make(scene, path):
        if path in BASE:
            scene.project.git("update-index", flag, path)
        edit(scene, path)

    return make


def same_size_and_time(scene, path):
    if path not in BASE:
        return edit(scene, path)
    scene.project.git("config", "core.trustctime", "false")
    os.utime(file := scene.root / path, (1e9, 1e9))
    scene.project.git("update-index", "-q", "--refresh", "--", path)
    file.write_bytes(file.read_bytes().upper().replace(b"1", b"7"))
    return os.utime(file, (1e9, 1e9))


def linked(scene, path):
    (file := scene.root / path).parent.mkdir(parents=True, exist_ok=True)
    file.unlink(missing_ok=True)
    file.symlink_to("nowhere")


def folder(scene, path):
    (scene.root / path).unlink(missing_ok=True)
    edit(scene, f"{path}/inner")


def deleted(scene, path):
    (scene.root / path).unlink() if path in BASE else edit(scene, path)


WORK = {
    "unstaged": edit,
    "staged": staged,
    "only staged": only_staged,
    "assume-unchanged": flagged("--assume-unchanged"),
    "skip-worktree": flagged("--skip-worktree"),
    "same size and time": same_size_and_time,
    "link": linked,
    "folder": folder,
    "deleted": deleted,
}


@pytest.mark.parametrize("kind", WORK)
def test_work_in_a_changed_deleted_or_new_and_ignored_file_is_in_the_way(scene, kind):
    for path in (paths := ["a.py", "old/c.py", "new/deep/e.gen"]):
        WORK[kind](scene, path)
    assert Landing(Checkout(scene.root, ""), "run").in_the_way([*paths, "pkg/b.py", "f.py"]) == paths
    scene.refused("uncommitted work in a.py and 2 other files", "stage")


@pytest.mark.parametrize(("kind", "path"), [("assume-unchanged", "a.py"), ("unstaged", "new/deep/e.gen")])
def test_an_execution_in_the_checkout_spares_work_that_git_does_not_see(scene, kind, path):
    WORK[kind](scene, path)
    before = scene.state()
    with pytest.raises(Blocked, match=path):
        AgentFolder(scene.root).advance(scene.base, scene.steps[-1][0])
    assert scene.state() == before


def test_a_branch_of_the_same_name_with_someones_commits_is_not_published_over(scene, tmp_path):
    scene.project.git("clone", "--quiet", ".", str(tmp_path / "clone"))
    Project.at(tmp_path / "clone").git("branch", "fixes", "main")
    assert "someone else" in publish(Checkout(scene.root, ""), tmp_path / "clone", "fixes", known="")
    assert scene.project.git("rev-parse", "fixes") == scene.steps[-1][0]


def test_nothing_is_written_through_a_linked_folder(scene, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (scene.root / "new").symlink_to(tmp_path / "elsewhere")
    scene.refused("uncommitted work in new/deep/e.gen")
    assert not os.listdir(tmp_path / "elsewhere")


def test_text_that_a_filter_hides_from_git_is_work(scene):
    scene.project.git("config", "filter.private.clean", "sed /private/d")
    scene.project.write({".git/info/attributes": "*.py filter=private\n", "a.py": "a = 1\nprivate = 1\n"})
    assert scene.project.git("diff") == ""
    scene.refused("uncommitted work in a.py")


def test_flags_permissions_and_line_endings_stay(scene):
    scene.project.git("config", "core.autocrlf", "input")
    scene.project.write({"a.py": "a = 1\r\n"}).git("update-index", "--assume-unchanged", "a.py")
    scene.project.git("update-index", "--skip-worktree", "pkg/b.py")
    (scene.root / "a.py").chmod(0o400)
    (scene.root / "pkg/b.py").unlink()
    scene.land()
    assert scene.files()["a.py"] == (b"a = 2\r\n", 0o400) and "pkg/b.py" not in scene.files()
    assert [scene.index()[path][0] for path in ("a.py", "pkg/b.py")] == ["h", "S"]
    assert scene.project.git("status", "--porcelain") == scene.project.git("diff", "HEAD", "fixes") == ""


def test_files_folders_links_and_modes_change_places(tmp_path):
    project = Project(tmp_path / "project").commit({"x": "1", "y/z": "2", "run": "3", "to link": "4"})
    scene = Scene(project, [{"x": None, "y/z": None, "x/y": "5", "y": "6"}])
    project.git("switch", "--quiet", "fixes")
    (project.root / "run").chmod(0o755)
    linked(scene, "to link")
    project.git("commit", "--quiet", "--all", "--message", "More")
    wanted, scene.steps = scene.files(), [(project.git("rev-parse", "HEAD"), "Fix")]
    project.git("switch", "--quiet", "main")
    (lock := project.root / ".git/refs/heads/main.lock").touch()
    scene.refused("main.lock")
    lock.unlink()
    scene.land()
    assert (scene.files(), project.git("status", "--porcelain")) == (wanted, "")


@pytest.mark.parametrize("mode", ["preserve", "stage"])
def test_a_stale_index_lock_is_named_and_left(scene, mode):
    (lock := scene.root / ".git/index.lock").touch()
    scene.refused("index.lock exists.*delete that file", mode)
    assert lock.exists()


def test_a_hook_finds_the_branch_and_uncommitted_tools_but_cannot_spoil_files(scene):
    scene.project.write({"tools.gen/lint": "exit 0", "helper": "exit 0", ".git/hooks/beside": "exit 0"})
    tools = "sh tools.gen/lint && sh helper && sh .git/hooks/beside"
    scene.hook(f'{tools} && [ "$(git branch --show-current)" = main ] && git add -A && echo x | tee helper other.py')
    scene.steps = scene.steps[-1:]
    scene.land()
    assert [scene.project.read(path) for path in ("helper", "other.py", "tools.gen/lint")] == [
        "exit 0",
        BASE["other.py"],
        "exit 0",
    ]
    assert scene.project.git("diff", "HEAD", "fixes") == "" and not os.listdir(scene.root.parent / "tmp")


def test_a_commit_made_during_a_hook_stays(scene):
    scene.hook(f"unset GIT_INDEX_FILE; git -C {scene.root} -c core.hooksPath=none commit --allow-empty -m Mine")
    with pytest.raises(UserError, match="branch moved"):
        scene.land("squash")
    assert (scene.project.git("log", "-1", "--format=%s"), scene.project.read("a.py")) == ("Mine", BASE["a.py"])


def in_a_child(scene, mode, fault, due):
    """Lands, and calls `fault` just before the first call to git or the disk that is `due`. Gives the exit code."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    done = []

    def watched(real):
        def call(*arguments, **more):
            if not done and due(str(arguments)):
                done.append(True)
                fault()
            return real(*arguments, **more)

        return call

    try:
        subprocess.run = watched(subprocess.run)
        for name in ("replace", "unlink", "write_bytes", "rmdir", "mkdir"):
            setattr(Path, name, watched(getattr(Path, name)))
        scene.land(mode)
        os._exit(0)
    except (UserError, KeyboardInterrupt):
        os._exit(1)
    finally:
        os._exit(2)


def kill():
    os.kill(os.getpid(), 9)


def test_after_a_kill_only_what_the_landing_wrote_goes_back(scene):
    before = scene.state()
    assert in_a_child(scene, "preserve", kill, lambda call: "sonarremedy: land" in call) == -9
    assert scene.project.read("a.py") == "a = 2\n"
    assert Landing(Checkout(scene.root, ""), "run").in_the_way(list(LANDED)) == []
    edit(scene, "a.py")
    staged(scene, "pkg/b.py")
    mine = {path: scene.files()[path] for path in ("a.py", "pkg/b.py")}, {"pkg/b.py": scene.index()["pkg/b.py"]}
    scene.undo()
    assert scene.state() == (before[0] | mine[0], before[1] | mine[1], before[2])


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def interrupt():
    raise KeyboardInterrupt


def make_work(scene, chance, in_the_way):
    for path in ["other.py", "notes.txt", "pkg/mine.gen", *chance.sample(sorted(LANDED), in_the_way)]:
        WORK[chance.choice(sorted(WORK))](scene, path)
    if not in_the_way and (flag := chance.choice(["", "--assume-unchanged", "--skip-worktree"])):
        scene.project.git("update-index", flag, "a.py", "old/c.py")


def land_with_a_fault(scene, chance, mode, may_save):
    """Gives the exit code, and the file that was saved meanwhile, if one was."""
    # Faults are counted from the moment when the journal is saved, or else from the start.
    journal, late = scene.root / ".git/sonarremedy-landing-1.json", chance.random() < 0.8
    calls, saved_in = iter(range(chance.randrange(26), -1, -1)), chance.choice(["a.py", "pkg/b.py", "f.py"])
    told = scene.root.parent / "saved"

    def save():
        if may_save:
            (scene.root / saved_in).write_text("saved meanwhile")
            told.touch()

    def due(call):
        # No system can compare and rename in one step, so nothing is saved between those two.
        between = fault is save and call.count("Path(") == 2
        return (journal.exists() or not late) and not between and not next(calls)

    fault = chance.choice([kill, kill, save, interrupt, *[full_disk] * late])
    code = in_a_child(scene, mode, fault, due)
    assert code in (0, 1, -9)
    if code == -9:
        scene.undo()
    return code, saved_in if told.exists() else None


@pytest.mark.parametrize("seed", [*range(12), *(pytest.param(n, marks=pytest.mark.slow) for n in range(12, 250))])
def test_no_byte_of_the_users_is_ever_lost(scene, seed):
    chance = random.Random(seed)
    mode, in_the_way = chance.choice(["preserve", "squash", "stage"]), chance.random() < 0.2
    make_work(scene, chance, in_the_way)
    script = chance.choice(["", "", "", "", "exit 0", "echo x >> a.py; exit 1", "echo x >> a.py; git add a.py"])
    hook = script and scene.hook(script)
    files, index, head = scene.state()

    code, saved_in = land_with_a_fault(scene, chance, mode, may_save=not in_the_way)
    if saved_in:
        assert scene.project.read(saved_in) == "saved meanwhile"
        files[saved_in] = scene.files()[saved_in]
    if code and scene.project.git("rev-parse", "HEAD") == head:
        assert scene.state() == (files, index, head)
        if hook:
            hook.unlink()
        if in_the_way or saved_in:
            return scene.refused("uncommitted work", mode)
        scene.land(mode)
    assert not in_the_way
    for path in LANDED.keys() - {saved_in}:
        assert scene.files().get(path, [None])[0] == (LANDED[path] and LANDED[path].encode())
    assert scene.project.git("diff", "--cached", "--name-only", "fixes", "--", *LANDED) == ""
    assert (scene.project.git("rev-parse", "HEAD") == head) == (mode == "stage")
    ours = {*LANDED, "old", "new", "new/deep"}
    for before, after in ((files, scene.files()), (index, scene.index())):
        assert {path: after[path] for path in after.keys() - ours} == {p: before[p] for p in before.keys() - ours}
    assert scene.index()["a.py"][0] == index["a.py"][0]
    return None

"""What every runner must do, and what every one that confines must stop. All targets are made here."""

import asyncio
import os
import socket
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from sonarremedy.core.errors import UserError
from sonarremedy.tools.runners.choice import RUNNERS
from sonarremedy.tools.runners.runner import Access, Launch

TRYING = """
import os, socket, sys
from pathlib import Path
def tried(action):
    try:
        return action()
    except OSError:
        return "refused"
"""


def each_of(runners):
    def fixture(request):
        if obstacle := request.param.obstacle():
            pytest.skip(obstacle)
        return request.param

    return pytest.fixture(params=runners, ids=lambda runner: runner.name)(fixture)


runner = each_of(RUNNERS)
sandbox = each_of([each for each in RUNNERS if each.confines])


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


def run(runner, work, code, timeout=60, variables=None, access=None, **more):
    arguments = [sys.executable, "-S", "-c", TRYING + code]
    access = Access(**{"writable": (work,), **(access or {})})
    return asyncio.run(runner.run(Launch(arguments, work, os.environ | (variables or {}), timeout, access, **more)))


def planted(file, text="made by this test"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def test_it_gives_the_folder_the_variables_the_output_and_the_code(runner, work):
    code = "Path('made').write_text(os.environ['GIVEN']); print('out', flush=True); sys.exit('err')"
    finished = run(runner, work, code, variables={"GIVEN": "a 'b' $c"})
    assert (finished.code, finished.output.split(), (work / "made").read_text()) == (1, ["out", "err"], "a 'b' $c")


def test_streams_can_be_files(runner, work):
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
        stdin.write(b"abc")
        stdin.seek(0)
        run(runner, work, "print(input().upper())", stdin=stdin, stdout=stdout)
        stdout.seek(0)
        assert stdout.read().strip() == b"ABC"


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_a_signal_shows_in_the_code(runner, work):
    assert run(runner, work, "os.kill(os.getpid(), 15)").code == -15


def test_time_and_memory_are_limited(runner, work):
    assert run(runner, work, "import time; time.sleep(60)", timeout=0.3).code is None
    finished = run(runner, work, "import time; held = b'x' * 120_000_000; time.sleep(60)", memory=80_000_000)
    assert finished.code not in (0, None) and "memory" in finished.last_line


def test_a_program_that_cannot_start_is_an_error_and_no_red_check(runner, work):
    with pytest.raises(UserError, match="could not be started"):
        asyncio.run(runner.run(Launch([str(work / "absent")], work, {}, 60, Access((work,)))))


def test_a_command_reaches_its_own_servers_and_has_a_home_and_a_temporary_folder(runner, work):
    code = """
import tempfile, multiprocessing
multiprocessing.Lock()
Path("~/note").expanduser().write_text("")
with socket.create_server(("127.0.0.1", 0)) as server:
    socket.create_connection(server.getsockname()).sendall(b"tcp")
    print(server.accept()[0].recv(9).decode())
if hasattr(socket, "AF_UNIX"):
    with socket.socket(socket.AF_UNIX) as server, tempfile.TemporaryDirectory() as folder:
        server.bind(folder + "/s"), server.listen()
        socket.socket(socket.AF_UNIX).connect(folder + "/s")
"""
    finished = run(runner, work, code)
    assert (finished.code, finished.output.strip()) == (0, "tcp")


def test_nothing_outside_its_folders_is_written(sandbox, work, tmp_path):
    files = [planted(each / "file") for each in (tmp_path / "beside", tmp_path / "readable", Path.home())]
    (work / "link").symlink_to(files[1])
    code = f"""
for file in map(Path, {[*map(str, files), "link"]}):
    tried(lambda: file.write_text(""))
    tried(lambda: os.truncate(file, 0))
    tried(lambda: (os.link(file, "hard"), Path("hard").write_text("")))
    tried(lambda: file.with_name("new").write_text(""))
    tried(file.unlink)
"""
    assert run(sandbox, work, code, access={"readable": (tmp_path / "readable",)}).code == 0
    for file in files:
        assert file.read_text() == "made by this test" and not file.with_name("new").exists()


def test_keys_cannot_be_read_unless_they_are_granted(sandbox, work, tmp_path):
    names = (".ssh/id_test", ".aws/credentials", "notes/any name.txt", ".cargo/credentials.toml")
    keys = [*(planted(Path.home() / name) for name in names), planted(tmp_path / "key"), planted(tmp_path / "r/.env")]
    code = f"for key in {list(map(str, keys))}: print(tried(Path(key).read_text))"
    access = {"readable": (tmp_path / "r", Path.home(), keys[0]), "hidden": (keys[-1],)}
    finished = run(sandbox, work, code, access=access)
    assert finished.code == 0 and "made by" not in finished.output
    granted = run(sandbox, work, code, access=access | {"granted": (keys[1], keys[-1])})
    assert granted.output.count("made by") == 2


def test_caches_are_writable_and_their_settings_lose_the_passwords(sandbox, work):
    home = Path.home()
    planted(home / ".m2/repository/old.jar")
    planted(home / ".m2/settings.xml", "<s><servers><server><password>hunter2</password></server></servers>mirror</s>")
    planted(home / ".npmrc", "registry=http://me:hunter2@mirror/\n//mirror/:_authToken=hunter2\n")
    code = f"""
Path("~/.m2/repository/new.jar").expanduser().write_text("")
for name in (".m2/settings.xml", ".npmrc"):
    print("mirror" in (Path.home() / name).read_text(), tried(Path({str(home)!r}, name).read_text))
"""
    output = run(sandbox, work, code).output
    assert output.count("True") == 2 and "hunter2" not in output
    assert (home / ".m2/repository/new.jar").exists()


def test_what_git_would_run_cannot_be_changed(sandbox, work):
    config = planted(work / ".git/config")
    (work / ".git/hooks").mkdir()
    code = "for name in ('config', 'hooks/pre-commit', 'commondir'): tried(lambda: Path('.git', name).write_text('x'))"
    run(sandbox, work, code, access={"repositories": (work / ".git",)})
    assert config.read_text() == "made by this test"
    assert sorted(each.name for each in (work / ".git").rglob("*")) == ["config", "hooks"]


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="macOS shares its loopback, and has no /proc")


@linux_only
def test_a_listener_outside_is_not_reached_unless_the_network_is_allowed(sandbox, work):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        code = f"""
print(tried(lambda: socket.create_connection({tcp.getsockname()}) and "reached"))
tried(lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", {udp.getsockname()}))
tried(lambda: socket.socket(type=socket.SOCK_DGRAM).sendmsg([b"x"], [], 0, {udp.getsockname()}))
"""
        assert run(sandbox, work, code).output.strip() == "refused"
        with pytest.raises(BlockingIOError):
            udp.recv(1, socket.MSG_DONTWAIT)
        assert run(sandbox, work, code, access={"network": True}).output.strip() == "reached"
        assert udp.recv(1, socket.MSG_DONTWAIT) == b"x"


@linux_only
def test_a_daemon_outside_is_not_reached_by_its_unix_socket(sandbox, work):
    with tempfile.TemporaryDirectory() as folder:
        for address in (f"{folder}/s", f"\0{folder}"):
            with socket.socket(socket.AF_UNIX) as server:
                server.bind(address)
                server.listen()
                code = f"print(tried(lambda: socket.socket(socket.AF_UNIX).connect({address!r})))"
                assert run(sandbox, work, code, access={"readable": (Path(folder),)}).output.strip() == "refused"


@linux_only
def test_the_parents_variables_cannot_be_read(sandbox, work):
    code = f"print(tried(Path('/proc/{os.getpid()}/environ').read_bytes))"
    assert run(sandbox, work, code).output.strip() == "refused"


@linux_only
def test_no_daemon_outlives_the_command(sandbox, work):
    sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(20)", str(work)]
    assert run(sandbox, work, f"import subprocess; subprocess.Popen({sleeper}, start_new_session=True)").code == 0
    assert sleeper not in [each.info["cmdline"] for each in psutil.process_iter(["cmdline"])]


def test_any_user_can_write_to_the_null_device(sandbox, work):
    code = "open(os.devnull, 'w'); print(os.stat('/dev').st_mode & 0o1000)"  # Root would not notice a sticky folder.
    assert run(sandbox, work, code).output.strip() == "0"

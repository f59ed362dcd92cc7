"""Times each web page in Chromium, with 10,000 findings that all wait for review, and 10,000 issues.

Usage: python benchmarks/pages.py FOLDER. It needs Playwright, and `chromium` on the PATH.
"""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from projects import commit_all, sonarremedy
from tracker import write_issues

from sonarremedy.tools.runners.commands import command_line

FILES, FINDINGS_A_FILE, LOADS = 1000, 10, 5
_SHOWN_AFTER = """(selector) => new Promise(function look(done) {
  document.querySelector(selector) ? done(performance.now()) : requestAnimationFrame(() => look(done));
})"""


def prepare(root: Path) -> None:
    for number in range(FILES):
        file = root / f"part{number % 20}" / f"names{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f'NAME{each} = f"name {each}"\n\n\n' for each in range(FINDINGS_A_FILE)))
    (root / "ruff.toml").write_text('[lint]\nselect = ["F541"]\n')
    (root / "check.py").write_text(
        "import glob\nimport runpy\n\nfor file in glob.glob('part*/*.py'):\n    runpy.run_path(file)\n"
    )
    write_issues(root, 3500, 0.5)
    commit_all(root)
    sonarremedy(root, "spec", "create", "A spec", "-d", "Some **text**.\n\n" * 200)
    sonarremedy(root, "recover", "--check", command_line([sys.executable, "check.py"]), "--review", "all", "--execute")


def measure(root: Path) -> None:
    """A page is usable once its selector is there. Each load is of a new page, with nothing cached."""
    status, spec = sonarremedy(root, "status"), sonarremedy(root, "spec", "list")["specs"][0]["id"]
    print(status["findings"], status["parked"], "parked")
    pages = {
        "runs": ".rows",
        f"runs/{status['run']}": ".stats",
        "review": ".diff",
        "issues": ".queue a",
        "issues/i-05000": ".prose",
        "specs": ".rows",
        f"specs/{spec}": ".prose",
        "executions": ".empty",
        "worktrees": ".empty",
        "metrics": ".empty",
    }
    command = [sys.executable, "-m", "sonarremedy.app", "serve", "--port", "0"]
    with (
        subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        address, browser = (
            server.stdout.readline().strip(),
            playwright.chromium.launch(executable_path=shutil.which("chromium")),
        )
        try:
            for name, selector in pages.items():
                seconds = []
                for _ in range(LOADS):
                    with browser.new_page() as page:
                        page.goto(f"{address}#/{name}", wait_until="commit")
                        seconds.append(page.evaluate(_SHOWN_AFTER, selector) / 1000)
                    time.sleep(1)
                print(f"{name}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s", flush=True)
        finally:
            server.terminate()


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    if not folder.exists():
        prepare(folder)
    measure(folder)

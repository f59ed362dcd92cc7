import sys
from pathlib import Path

import pytest

from sonarremedy.tools.runners.toolchains import installations

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="no sandbox runs there")


@pytest.mark.parametrize("ending", [b"", b"\n", b"\r\n"])
def test_a_virtual_environment_brings_its_python_and_its_editable_projects_as_they_are_now(tmp_path, ending):
    def brought():
        return {path for path in installations({"PATH": str(tmp_path / "bin")}) if path.is_relative_to("/made")}

    (packages := tmp_path / "lib/python3.12/site-packages").mkdir(parents=True)
    (tmp_path / "pyvenv.cfg").write_text("home = /made/python/bin\n")
    (packages / "other.py").write_text("PATH = '/made/other'\n")
    (packages / "__editable___till_finder.py").write_text("MAPPING = {'till': '/made/till'}\n")
    for name in ("shop", "cart"):
        (packages / "own.pth").write_bytes(f"/made/{name}".encode() + ending)
        assert brought() == {Path("/made/python"), Path("/made/till"), Path("/made", name)}

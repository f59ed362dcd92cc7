"""Why Ruff's rules matter, in the words of the bundled Ruff. Its JSON reports do not say."""

import json
import re
import subprocess
from functools import cache
from typing import Any

from ruff import find_ruff_bin

_WHY = re.compile(r"^## Why is this bad\?\n(.*?)(?:\n\n|\Z)", re.DOTALL | re.MULTILINE)


@cache
def _rules() -> list[dict[str, Any]]:
    done = subprocess.run([find_ruff_bin(), "rule", "--all", "--isolated", "--output-format=json"], capture_output=True)
    return json.loads(done.stdout or "[]")


def ruff_codes() -> set[str]:
    """Those that may be selected."""
    return {rule["code"] for rule in _rules() if "Removed" not in rule.get("status", ())}


@cache
def ruff_reasons() -> dict[str, str]:
    found = ((rule["code"], _WHY.search(rule.get("explanation") or "")) for rule in _rules())
    return {code: why[1] for code, why in found if why}

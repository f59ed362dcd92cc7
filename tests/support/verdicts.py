"""A run with one fix for each verdict of a comparer. The verdicts are scripted, to test how they are shown."""

from sonarremedy.core.model.fix import Difference
from sonarremedy.core.proof.sameness import Verdict

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
MARKUP = "<script>planted=1</script> ``` @bo \x1b[2J"
MISSING = "It reads the clock. A test that fixes the time would prove it."
FILES = {
    "refused.py": "def f(x):\n    return x == None\n",
    "meant.py": "def f(x=[]):\n    return x\n",
    "unproven.py": "def f(x):\n    return dict(a=x)\n",
    "same.py": "def f(x):\n    y = x + 1\n    return y\n",
}
VERDICTS = {
    "refused.py": Verdict(difference=Difference(f"f({TOKEN!r})", "'a  b'", f"'a b' {MARKUP}")),
    "meant.py": Verdict(difference=Difference(f"f({TOKEN!r}) twice", "[1,  1]", f"[1] {MARKUP}")),
    "unproven.py": Verdict(missing=MISSING),
    "same.py": Verdict(evidence="same_behaviour"),
}


class ScriptedComparer:
    languages = ("python",)

    async def compare(self, lab, pairs):
        return {pair.id: VERDICTS[pair.files[0].path] for pair in pairs}


def recover_with_each_verdict(project, monkeypatch):
    monkeypatch.setattr("sonarremedy.agents.proof.behaviour.comparers", lambda: [ScriptedComparer()])
    monkeypatch.setattr("sonarremedy.agents.proof.guards.comparers", lambda: [ScriptedComparer()], raising=False)
    check = "".join(f"import {name[:-3]}\n\n{name[:-3]}.f(1)\n" for name in FILES).replace("meant.f(1)", "meant.f()")
    project.commit(FILES | {"check.py": check, "ruff.toml": 'lint.select = ["E711", "B006", "C408", "RET504"]\n'})
    result = project.recover()
    assert (result.counts["fixed"], result.counts["blocked"]) == (1, 2)
    return result

"""Lets a call through, asks the person, or answers `blocked` with the command for them to type."""

from collections.abc import Callable
from pathlib import Path

from ...core.text.wording import printable
from ...tools.config.approvals import require_approval
from ...tools.store.folder import OWN_FOLDER
from ...tools.store.index import queue_project
from ..operations.common.place import Place
from .calls import Call, Elicitation, Json, Reply
from .catalog import CatalogEntry
from .consent import ApprovalNeeds, require_unchanged
from .policy import ANY_STATE, policy_of
from .results import Pending

_LONGEST_QUESTION = 8000
"""What is approved is never cut short, so a longer one is left to the command line."""
_YES: Json = {"approve": {"type": "boolean", "title": "I approve", "default": False}}

Go = Callable[[Call, Json], Reply]
Detail = Callable[[Json], tuple[str, Json]]
"""More for the person to read, and the arguments narrowed to that."""


class ApprovalGate:
    def __init__(self, allowed: frozenset[str]) -> None:
        self.allowed = allowed
        self._states: set[Path] = set()

    def admit(
        self,
        call: Call,
        command: CatalogEntry,
        place: Place | None,
        needs: ApprovalNeeds,
        go: Go,
        detail: Detail | None = None,
    ) -> Reply:
        if place and policy_of(command).effect != "reads" and not self._trusts(place):
            needs.reasons[ANY_STATE] = f"the state in {place.state.path}, and any commands that it holds"
        needs.reasons = {name: text for name, text in needs.reasons.items() if name not in self.allowed}
        arguments = needs.arguments

        if not needs.lines():
            self._remember(command, place, needs)
            return go(call, arguments)
        where = place.checkout.project if place else Path.cwd()
        listed = "\n".join(f"- {_visible(line)}" for line in needs.lines())
        if not call.can_ask or len(listed) > _LONGEST_QUESTION:
            return _held(command, needs, where, f"Only the person can approve this:\n{listed}")
        more = ""
        if detail and list(needs.reasons) == [command.name] and not needs.files:
            more, arguments = detail(arguments)

        def then(call: Call, values: Json) -> Reply:
            if values.get("approve") is not True:
                return _held(command, needs, where, "The person did not approve, so nothing was done.")
            if place:
                require_unchanged(needs, place)
            self._remember(command, place, needs)
            return go(call, arguments)

        message = f"The assistant asks for `{' '.join(command.path)}` in {where}. Do you approve?\n\n{listed}\n\n{more}"
        return Elicitation(message.strip(), _YES, then)

    def _remember(self, command: CatalogEntry, place: Place | None, needs: ApprovalNeeds) -> None:
        if place:
            if policy_of(command).effect != "reads":
                self._states.add(place.state.path)
            for each in (*needs.files, *needs.skills):
                require_approval(place.checkout, each.source, None, each.digest, True, each.digest)

    def _trusts(self, place: Place) -> bool:
        """State holds approved commands, so a folder from elsewhere may bring a stranger's."""
        path = place.state.path
        usual = "--state" not in place.flags or path.is_relative_to(place.checkout.project / OWN_FOLDER)
        unused = not path.exists() or (path.is_dir() and not any(path.iterdir()))
        return usual or unused or path in self._states or queue_project(path) is not None


def _visible(line: str) -> str:
    """One line, so that a value cannot pass for the server's own words."""
    return printable(line.replace("\n", "\\n"))


def _held(command: CatalogEntry, needs: ApprovalNeeds, where: Path, message: str) -> Json:
    """The command has no digest, so the person sees a file's commands before approving them."""
    arguments = {"repo": str(where)} | needs.arguments
    advice = "Tell the person, who can type `next` in a terminal. Do not run it yourself, or look for another way."
    return Pending(status="blocked", message=message, next=command.typed(arguments), advice=advice).model_dump()

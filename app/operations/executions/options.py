"""What an execution can be started with: the agents that are installed, and the prompt templates."""

from pydantic import BaseModel

from ....agents.execution.prompt import BUILT_IN, built_in_template, template_file
from ....tools.coding_agents.discovery import InstalledAgent, discover
from ....tools.files.text_file import replace_text
from ....tools.store.folder import StateFolder
from ..common.place import Place


class Agents(BaseModel):
    agents: list[InstalledAgent]


class Templates(BaseModel):
    executed: bool
    templates: dict[str, str | None]
    """For each name, the team's file, or None where ours is used."""


def agents(refresh: bool = False) -> Agents:
    return Agents(agents=discover(refresh))


def templates(place: Place, write: bool = False) -> Templates:
    """`write` puts ours where they can be edited, unless the team has its own."""
    project = place.checkout.project
    for name in (name for name in BUILT_IN if write and not template_file(project, name).exists()):
        StateFolder(place.checkout).create()
        replace_text(template_file(project, name), built_in_template(name))
    own = {
        file.name.removesuffix(".md.jinja"): str(file) for file in template_file(project, "a").parent.glob("*.md.jinja")
    }
    return Templates(executed=write, templates=dict.fromkeys(BUILT_IN) | own)

"""Every command that `--help` shows, found by walking the program."""

from typer.main import get_command

from sonarremedy.app.cli.commands import app

PROGRAM = get_command(app)


def _below(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _below(command, (*path, name))
        elif not command.hidden:
            yield " ".join((*path, name)), command


COMMANDS = dict(_below(PROGRAM))


def flags_of(command):
    """By each of their spellings."""
    options = (each for each in command.params if each.param_type_name == "option")
    return {spelling: each for each in options for spelling in (*each.opts, *each.secondary_opts)}

"""The stored fields and the public surface, each as names with facts about them. Facts may only be added."""

import inspect
import json
import tomllib
from enum import EnumType
from importlib import import_module
from types import SimpleNamespace
from typing import Literal, get_args, get_origin

import yaml
from pydantic import BaseModel, TypeAdapter

from .stored import SAMPLES

REQUIRED = "required"
"""The one fact that may go, and that may not come."""
RECORDS = {
    "run": "core.model.run:Run",
    "settings": "core.model.settings:Settings",
    "finding": "core.model.entry:Entry",
    "fix": "core.model.fix:Fix",
    "reach": "core.model.records:FileReach",
    "suite": "core.proof.suite:Suite",
    "lease": "core.model.records:Lease",
    "answer": "core.model.run:Answer",
    "spend": "core.model.run:Spend",
    "pulse": "core.model.run:Heartbeat",
    "dismissal": "core.model.records:Dismissal",
    "flagged": "core.model.records:Flagged",
    "delivery": "core.model.records:Delivery",
    "lesson": "core.model.lesson:Lesson",
    "bug": "core.tasks.bug:Bug",
    "chain": "core.tasks.execution:Chain",
    "move": "core.tasks.trajectory:Move",
    "member": "core.model.fleet:Member",
    "allowance": "core.model.fleet:Allowance",
    "manifest entry": "tools.fleet.manifest:_RepositoryEntry",
    "archive": "tools.store.archive:Archive",
    "projects": "tools.config.projects:Projects",
    "queues": "tools.store.index:QueueIndex",
    "checks": "tools.config.checks_file:ChecksFile",
    "rules": "core.exclusions.decisions:Decisions",
    "setup": "app.operations.setup.init:Record",
    "hooks": "tools.git.push_gate:_HooksFile",
    "skill": "skills.skill:FrontMatter",
    "fetched": "tools.reports.formats.fetched:_Export",
    "proposal": "core.model.proposal:BoundProposal",
    "reply": "core.tasks.replies:RoleReply",
}
_ROOT = SAMPLES.parents[1]


def _found(place):
    module, name = place.split(":")
    return getattr(import_module(f"sonarremedy.{module}"), name)


def _choices(annotation):
    if isinstance(annotation, EnumType):
        return [f"is {each.value}" for each in annotation]
    if get_origin(annotation) is Literal:
        return [f"is {each}" for each in get_args(annotation)]
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


class Names(dict):
    def note(self, name, *facts):
        self[name] = sorted({*self.get(name, ()), *filter(None, facts)})

    def add_schema(self, name, node, root=None, given=True, skip=()):
        """Fields go by their path, so a class may be renamed. What is `given` to the product may have needs."""
        root = root or node
        if reference := node.get("$ref"):
            target = root
            for key in reference.split("/")[1:]:
                target = target[key]
            if target.get("title") not in skip:
                self.add_schema(name, target, root, given, (*skip, target.get("title", "")))
        choices = node.get("enum", [node["const"]] if "const" in node else [])
        self.note(name, node.get("type"), *(f"is {each}" for each in choices))
        if given and "default" in node and node["default"] is not None and not isinstance(node["default"], dict):
            self.note(name, f"default {json.dumps(node['default'])}")
        for each in (*node.get("anyOf", ()), *node.get("oneOf", ())):
            self.add_schema(name, each, root, given, skip)
        inner = {f".{key}": value for key, value in node.get("properties", {}).items()}
        inner |= {f".{place}": value for place, value in enumerate(node.get("prefixItems", ()))}
        for ending, value in (inner | {"[]": node.get("items"), ".*": node.get("additionalProperties")}).items():
            if isinstance(value, dict):
                self.add_schema(name + ending, value, root, given, skip)
        for key in node.get("required", ()) if given else ():
            self.note(f"{name}.{key}", REQUIRED)

    def add_command(self, name, command):
        self.note(name)
        declared = inspect.signature(command.callback).parameters if command.callback else {}
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for each in command.params:
            spellings = [f"argument {arguments.index(each)}"] if each in arguments else each.opts + each.secondary_opts
            form = "switch" if getattr(each, "is_flag", False) else "value"
            repeats = "repeats" * bool(getattr(each, "multiple", False) or each.nargs == -1)
            choices = _choices(declared[each.name].annotation) if each.name in declared else ()
            for spelling in spellings:
                self.note(f"{name}.{spelling}", form, repeats, REQUIRED * each.required, *choices)
        for word, inner in getattr(command, "commands", {}).items():
            if not inner.hidden or word == "merge-driver":  # Users' git settings name that one.
                self.add_command(f"{name} {word}", inner)

    def add_function(self, name, function):
        self.note(name)
        for place, each in enumerate(inspect.signature(function).parameters.values()):
            facts = [f"place {place}"] * (each.kind is each.POSITIONAL_OR_KEYWORD)
            if each.default is not each.empty:
                facts.append(f"default {each.default!r}")
            elif each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL):
                facts.append(REQUIRED)
            self.note(f"{name}.{each.name}", *facts, *_choices(each.annotation))


def records():
    """Records are stored without their defaults, so a default is part of the format."""
    names, kinds = Names(), {name: _found(place) for name, place in RECORDS.items()}
    for name, kind in kinds.items():
        others = tuple(each.__name__ for each in kinds.values() if each is not kind)
        names.add_schema(name, TypeAdapter(kind).json_schema(), skip=others)
    for form in _kinds_of(_found("core.tasks.replies:Form")):
        if hasattr(form, "example"):
            names.add_schema(f"reply {form.__name__}", form.model_json_schema())
    database = _found("tools.store.sqlite:Sqlite")(None, schema=_found("tools.fleet.address:_SCHEMA"))
    for (table,) in database.rows("SELECT name FROM sqlite_master WHERE type = 'table'"):
        for place, column, *_ in database.rows(f"PRAGMA table_info({table})"):
            names.note(f"table {table}.{column}", f"place {place}")
    database.close()
    return names


def _kinds_of(kind):
    return [each for inner in kind.__subclasses__() for each in (inner, *_kinds_of(inner))]


def surface():
    names = Names()
    for add in (_python, _commands, _routes, _tools, _action):
        add(names)
    return names


def _python(names):
    api = import_module("sonarremedy.app.api")
    for name in api.__all__:
        names.note(label := f"python {name}")
        if inspect.isfunction(kind := getattr(api, name)):
            names.add_function(label, kind)
        elif issubclass(kind, BaseModel):
            names.add_schema(label, kind.model_json_schema(mode="serialization"), given=False)
        else:
            for method, function in inspect.getmembers(kind, inspect.isfunction):
                if method == "__init__" or not method.startswith("_"):
                    names.add_function(f"{label} {method}", function)


def _commands(names):
    from typer.main import get_command

    for program in tomllib.loads((_ROOT / "pyproject.toml").read_text("utf-8"))["project"]["scripts"]:
        names.note(f"cli {program}")
    names.add_command("cli sonarremedy", get_command(_found("app.cli.commands:app")))
    names.add_command("cli sonar-remedy-config", get_command(_found("app.cli.commands:config_app")))
    for action in _found("app.mcp:_parser")()._actions:
        for flag in action.option_strings:
            choices = (f"is {each}" for each in action.choices or ())
            names.note(f"cli sonar-remedy-mcp.{flag}", REQUIRED * action.required, *choices)
    for status, code in _found("core.model.run:EXIT_CODES").items():
        names.note(f"exit {status}", str(code))


def _routes(names):
    fleet = _found("app.operations.fleet.places:Fleet").at(_found("tools.fleet.address:FleetAddress").find())
    for kind, place in (("http", None), ("fleet http", fleet)):
        _described(names, kind, _found("app.web.server:application")(SimpleNamespace(place=place), None).openapi())
    for route in _found("app.web.routes.live:router").routes:
        if not hasattr(route, "methods"):
            names.note(f"http socket {route.path}")


def _described(names, kind, described):
    """Of an answer, the keys at its top. Those below are mostly the Python API's."""
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            names.note(label := f"{kind} {method.upper()} {path}")
            for each in route.get("parameters", ()):
                if each["in"] != "path":
                    names.add_schema(f"{label}.{each['name']}", each["schema"], described)
                    names.note(f"{label}.{each['name']}", REQUIRED * each.get("required", False))
            for body in route.get("requestBody", {}).get("content", {}).values():
                names.add_schema(f"{label}.body", body["schema"], described)
            for code, answer in route["responses"].items():
                if code.startswith("2"):
                    schema = answer.get("content", {}).get("application/json", {}).get("schema", {})
                    own = schema.get("items", schema).get("$ref", "").rpartition("/")[2]
                    own = described["components"]["schemas"].get(own, {})
                    names.note(f"{label}.{code}", *(f"has {key}" for key in own.get("properties", ())))


def _tools(names):
    toolbox = _found("app.mcp.toolbox:Toolbox")
    usual = {tool.name for tool in toolbox(False, frozenset()).described()}
    for tool in toolbox(True, frozenset()).described():
        schema = tool.input_schema
        arguments = (f"takes {key}" for key in schema.get("properties", ()))
        names.note(f"mcp {tool.name}", "offered by default" * (tool.name in usual), *arguments)
        for key in schema.get("required", ()):
            names.note(f"mcp {tool.name}.{key}", REQUIRED)


def _action(names):
    names.note("action")
    for name, each in yaml.safe_load((_ROOT / "action.yml").read_bytes())["inputs"].items():
        names.note(f"action.{name}", REQUIRED * each.get("required", False))


PINNED = {"records.json": records, "surface.json": surface}


def broken(pinned, now):
    """What would break something that was stored, or written against `pinned`."""
    problems = [f"{name} is gone" for name, facts in pinned.items() if name not in now and facts != [REQUIRED]]
    for name, facts in now.items():
        problems += [f"{name} has lost `{each}`" for each in pinned.get(name, ()) if each not in (*facts, REQUIRED)]
        if REQUIRED in facts and REQUIRED not in pinned.get(name, ()) and name.rpartition(".")[0] in pinned:
            problems.append(f"{name} has become required")
    return problems


def read(name):
    return json.loads((SAMPLES / name).read_bytes()) if (SAMPLES / name).exists() else {}


def write(name, names):
    """A name to a line, so that a diff shows what was added."""
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(facts)}" for key, facts in sorted(names.items()))
    (SAMPLES / name).write_bytes(f"{{\n{lines}\n}}\n".encode())

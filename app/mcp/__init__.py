"""`sonar-remedy-mcp`: the commands as tools, for an editor's assistant."""

import argparse
import asyncio
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from ...core.errors import UsageError, UserError, system_failure
from ...core.secrets.masking import masked
from ...core.text.wording import comma_separated

TOKEN_VARIABLE = "SONAR_REMEDY_MCP_TOKEN"
_SHORTEST_TOKEN = 16


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{masked(message)}. See --help.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser("sonar-remedy-mcp", description="SonarRemedy's MCP server.", allow_abbrev=False)
    parser.add_argument("--repo", metavar="DIR", default=".", help="The folder that tools start from. Default: here.")
    parser.add_argument("--tools", choices=("default", "all"), default="default", help="`all` offers every command.")
    parser.add_argument(
        "--allow",
        metavar="NAMES",
        action="append",
        default=[],
        help="Commands and settings that the assistant may use without asking you, such as `land,check`.",
    )
    parser.add_argument(
        "--http", metavar="PORT", type=int, help=f"Serve on 127.0.0.1 instead of stdio. Needs {TOKEN_VARIABLE}."
    )
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        with suppress(KeyboardInterrupt):
            _serve(_parser().parse_args(arguments))
    except (UserError, OSError) as error:
        print(f"error: {system_failure(error) if isinstance(error, OSError) else error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)


def _serve(options: argparse.Namespace) -> None:
    os.chdir(options.repo)
    token = os.environ.pop(TOKEN_VARIABLE, "")
    if options.http is not None and not 0 <= options.http < 2**16:
        raise UsageError("--http takes a port, or 0 for any free one.")
    if options.http is not None and len(token) < _SHORTEST_TOKEN:
        raise UsageError(f"--http needs a token. Set {TOKEN_VARIABLE} to {_SHORTEST_TOKEN} or more random characters.")
    allowed = frozenset(name.replace("-", "_") for name in comma_separated(options.allow))
    if allowed:
        from .policy import check_allowed

        check_allowed(allowed)
    from .server import build_server
    from .transports import serve_http, serve_stdio

    server = build_server(options.tools == "all", allowed)
    asyncio.run(serve_stdio(server) if options.http is None else serve_http(server, options.http, token))

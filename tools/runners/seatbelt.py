"""The sandbox of macOS. It is written from the profile language's known forms, and has not been run."""

import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from .allowed_paths import view_of, with_stand_in_home
from .run import Finished, run_process
from .runner import Launch

_PROGRAM = "/usr/bin/sandbox-exec"
_START = """(version 1)
(deny default)
(allow process-exec process-fork sysctl-read pseudo-tty ipc-posix* user-preference-read system-socket file-read*)
(allow signal process-info* (target same-sandbox))
(allow file-write* file-ioctl (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|fd/[0-9]+)$"))
(allow mach-lookup (global-name-prefix "com.apple.system.") (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.FSEvents") (global-name-prefix "com.apple.cfprefsd."))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))"""
_NETWORK = """(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name-prefix "com.apple.SystemConfiguration.") (global-name-prefix "com.apple.trustd")
  (global-name "com.apple.networkd") (global-name "com.apple.ocspd"))"""
_BY_MODE = {
    "hide": "(deny file-read-data file-write* {0})",
    "read": "(allow file-read-data {0})\n(deny file-write* {0})",
    "write": "(allow file-read-data file-write* {0})\n(allow network-bind network-inbound network-outbound {0})",
}


def profile_for(rules: Mapping[str, str], network: bool) -> list[str]:
    """As arguments. A later rule overrides an earlier one, and paths go as parameters, so that they stay text."""
    ordered = list(enumerate(sorted(rules.items())))
    lines = [_BY_MODE[mode].format(f'(subpath (param "P{index}"))') for index, (_, mode) in ordered]
    parameters = [word for index, (path, _) in ordered for word in ("-D", f"P{index}={path}")]
    return [*parameters, "-p", "\n".join([_START, *[_NETWORK] * network, *lines])]


class Seatbelt:
    name = "sandbox-exec"
    confines = True
    summary = "The sandbox of macOS, which has not been tested. Edited code can still reach your servers on localhost."

    def obstacle(self) -> str:
        return _obstacle()

    async def run(self, launch: Launch) -> Finished:
        with with_stand_in_home(view_of(launch)) as view:
            arguments = [_PROGRAM, *profile_for(view.rules, launch.access.network), "--", *launch.arguments]
            streams = (launch.stdout, launch.stdin)
            return await run_process(
                arguments, launch.folder, view.environment, launch.timeout, *streams, launch.memory
            )


@cache
def _obstacle() -> str:
    if sys.platform != "darwin" or not Path(_PROGRAM).exists():
        return "it needs macOS"
    every_form = profile_for({f"/private/tmp/{mode}": mode for mode in _BY_MODE}, network=True)
    done = subprocess.run([_PROGRAM, *every_form, "--", "/usr/bin/true"], capture_output=True, text=True)
    return (done.stderr.strip() or f"it exited with {done.returncode}") if done.returncode else ""

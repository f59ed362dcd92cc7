"""What each command may do unasked. A command or an argument that is not listed here needs the person's approval."""

from dataclasses import dataclass
from typing import Literal

from ...core.errors import UsageError
from ...core.tasks.bug import ISSUE_URL
from ...tools.config import SETTING_KEYS
from .calls import Json
from .catalog import Command, commands

DIGEST = "approve_checks_sha256"
ANY_STATE = "any_state"
DEFAULT_SET = ("doctor", "detect_checks", "recover", "status", "review", "approve", "report", "land", "bugfix")
HIDDEN = {"report": ("format", "output", "to_tracker", "by"), "sync": ("watch",), "execution_logs": ("follow",)}
"""Arguments that render where a tool gives data, that would keep it from ending, or that make a reader write."""
FREE_SETTINGS = frozenset(
    {"kinds", "rule", "path", "severity", "limit", "batch", "until_gate", "new_code"}
    | {"workers", "attempts", "job_size", "answer_format", "temperature", "model_timeout", "check_timeout"}
    | {"sonar_project", "sonar_organization", "sonar_branch", "sonar_pull_request"}
    | {"checks", "executables"}  # What a checks file holds is approved by its digest.
)
"""They choose the findings or tune the work. No other setting is the assistant's to choose."""
_PLACE = ("repo", "state", "project", "run")
_BUG = "bugs.standing.BugStanding"
_ANSWERED = f"answers.Answered {_BUG}"
_TRACKED = (
    "id ids title description priority parent tags assignee status search archived archive add_tag remove_tag "
    "source target type remove content line text all undo"
)
_STEPPED = "stepping.Stepped"
_SCAN = "path rule language certainty category danger status fail_on_blocked"


@dataclass(frozen=True)
class Policy:
    effect: Literal["reads", "works", "asks"]
    """`works` changes only what a run owns: its state, its clone and its branch."""
    result: str = ""
    """Its models in `operations`, as `module.Class`."""
    free: str = ""
    """Arguments that need no approval, beside those of the place and the settings."""
    previews: bool = False
    """Without `execute` it only reads."""
    settings: Literal["loads", "resumes", "binds"] | None = None
    """How it acts on settings, which files may hold: read anew, or the open run's, or those only with `execute`."""
    destructive: bool = False
    spends_in_preview: bool = False

    def asks(self, arguments: Json) -> bool:
        if self.effect == "asks" and ("execute" in arguments or not self.previews):
            return True
        comments = "execute" in arguments and ISSUE_URL.fullmatch(arguments.get("report", "").strip())
        return bool(comments or self.unlisted(arguments))

    def unlisted(self, arguments: Json) -> list[str]:
        known = (*_PLACE, *SETTING_KEYS, DIGEST, *self.free.split())
        return [name for name, value in arguments.items() if name not in known and f"{name}={value}" not in known]


_POLICIES = {
    "demo": Policy("works", "demo.Demo"),
    "recover": Policy("works", "plan.Plan", "execute fresh", previews=True, settings="loads"),
    "status": Policy("reads"),
    "review": Policy("reads", "review.Waiting"),
    "approve": Policy("asks", _ANSWERED),
    "reject": Policy("asks", _ANSWERED, destructive=True),
    "dismiss": Policy("asks", _ANSWERED, destructive=True),
    "report": Policy("reads", f"report.Report {_BUG}"),
    "land": Policy("asks", "land.Landed", "mode into", previews=True, destructive=True),
    "pr": Policy("asks", "pull_requests.Pulls", "by max_lines max_open base draft", previews=True, destructive=True),
    "prompts": Policy(
        "asks", "prompts.Prompts", "revision since verbose", previews=True, settings="loads", spends_in_preview=True
    ),
    "bugfix": Policy("works", _BUG, "execute fresh no_push report", previews=True, settings="loads"),
    "lessons": Policy("reads", "lessons.LessonList", "action=list action=search words tags kind"),
    "metrics": Policy("reads", "metrics.Metrics", "since revision"),
    "clean": Policy("asks", "clean.Cleaned", "force", previews=True, destructive=True),
    "scan_suppressions": Policy("reads", "scans.Scan[FoundSuppression]", _SCAN),
    "scan_exclusions": Policy("reads", "scans.Scan[Found]", _SCAN),
    "rules": Policy("reads", "rules.RuleList rules.Decided", "action=list"),
    **dict.fromkeys(("ready", "issue_list", "spec_list", "issue_show", "spec_show"), Policy("reads", "", _TRACKED)),
    **dict.fromkeys(("issue_create", "issue_update", "issue_close", "link"), Policy("works", "", _TRACKED)),
    **dict.fromkeys(("spec_create", "spec_update", "feedback_add", "feedback_dismiss"), Policy("works", "", _TRACKED)),
    "feedback_list": Policy("reads", "", _TRACKED),
    "sync": Policy("works"),
    "execution_start": Policy(
        "works",
        "",
        "id ready spec parallel prompt template fresh execute agent=sonarremedy",
        previews=True,
        settings="loads",
    ),
    "execution_sync": Policy("asks", "", "id mode include_uncommitted into", previews=True, destructive=True),
    "execution_stop": Policy("works", "", "id"),
    **dict.fromkeys(
        ("execution_list", "execution_show", "execution_logs", "execution_changes"),
        Policy("reads", "", "id issue status raw diff"),
    ),
    "init": Policy("asks", "init.Initialised init.TrackerSetUp"),
    "doctor": Policy("reads", "doctor.Examined"),
    "check": Policy("reads", "doctor.Examined init.Pushable"),
    "config": Policy("reads", "config.Configuration", "action=list action=show action=get key"),
    "detect_checks": Policy("works", "detect.Detected", "execute"),
    "state": Policy("asks", "carrying.Exported carrying.Imported", destructive=True),
    "projects": Policy("reads", "projects.ProjectList"),
    "configure_project": Policy("asks", "projects.Configured", destructive=True),
    "reset": Policy("asks", "reset.Reset", "force", previews=True, destructive=True),
    "update": Policy("asks", "update.Updated", destructive=True),
    "fetch": Policy("works", "fetch.Exports", "execute chunk_size", settings="loads"),
    "slice": Policy("works", f"plan.Plan {_STEPPED}", "execute fresh", previews=True, settings="loads"),
    "run_all": Policy("works", "slicing.Queues", "execute chunk_size", previews=True, settings="loads"),
    "configure": Policy("works", "configure.Configured", "execute", settings="binds"),
    "autopilot": Policy("works", "autopilot.Flight", "execute fresh integrate", previews=True, settings="resumes"),
    "analyze": Policy("asks", "analyze.Analysed", previews=True, settings="resumes"),
    "run": Policy("works", _STEPPED, "execute resume lease_seconds"),
    "integrate": Policy("works", _STEPPED, "execute job"),
    "defer": Policy("works", _STEPPED, "execute ids job all reason"),
    "reconcile": Policy("works", _STEPPED, "execute job retry"),
    "schedule": Policy("reads", "tracking.Schedule"),
    "progress": Policy("works", "tracking.Written", "execute"),
    "document": Policy("works", "tracking.Written", "execute"),
}


def policy_of(command: Command) -> Policy:
    settings = "loads" if command.parameters.keys() & {DIGEST, "review"} else None
    return _POLICIES.get(command.name) or Policy("asks", settings=settings, destructive=True)


def check_allowed(names: frozenset[str]) -> None:
    if unknown := sorted(names - {*commands(), *SETTING_KEYS, ANY_STATE}):
        raise UsageError(f"--allow takes commands and settings, such as `land` or `check`. `{unknown[0]}` is neither.")

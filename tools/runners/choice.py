"""The runners, strongest first."""

from .linux_runners import Landlock, Namespaces
from .runner import Runner
from .seatbelt import Seatbelt
from .unconfined import Unconfined

UNCONFINED: Runner = Unconfined()
RUNNERS: tuple[Runner, ...] = (Namespaces(), Landlock(), Seatbelt(), UNCONFINED)


def best_runner() -> Runner:
    return next(runner for runner in RUNNERS if not runner.obstacle())

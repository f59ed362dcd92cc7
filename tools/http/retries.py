"""The one policy for trying a request again."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import httpx
from tenacity import RetryCallState, Retrying

from ...core.text.wording import duration
from .pauses import backoff, retry_after
from .tls import is_certificate_error

TRIES = 7
_BUSY = (429, 503)


@dataclass
class RetryPolicy:
    """A request is repeated if the server cannot have acted on it, or if acting twice does no harm."""

    service: str
    say: Callable[[str], None] = lambda _: None
    sleep: Callable[[float], None] = time.sleep
    tries: int = TRIES
    longest_pause: float = 900
    faults: tuple[int, ...] = (502, 504)
    """Statuses that may pass, and after which the server may have acted."""
    rate_limit: Callable[[httpx.Response], float | None] = lambda _: None
    """The pause that a service asks for in a way of its own."""
    _has_answered: bool = False

    def send(self, attempt: Callable[[], httpx.Response], repeatable: bool) -> httpx.Response:
        """Gives the last response, or raises the last error."""
        response = Retrying(
            sleep=self.sleep,
            retry=lambda state: self._may_pass(_outcome(state), state.attempt_number, repeatable),
            wait=self._pause,
            stop=lambda state: state.attempt_number == self.tries or state.upcoming_sleep > self.longest_pause,
            before_sleep=self._announce,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )(attempt)
        self._has_answered = True
        return response

    def _may_pass(self, outcome: object, failures: int, repeatable: bool) -> bool:
        if isinstance(outcome, httpx.Response):
            if outcome.status_code in self.faults:
                return repeatable
            return outcome.status_code in _BUSY or self.rate_limit(outcome) is not None
        if not isinstance(outcome, httpx.TransportError) or is_certificate_error(outcome):
            return False
        is_unsent = isinstance(outcome, httpx.ConnectError | httpx.ConnectTimeout)
        return (repeatable or is_unsent) and (self._has_answered or failures == 1)  # A mistyped address fails fast.

    def _pause(self, state: RetryCallState) -> float:
        outcome, first = _outcome(state), 1
        if isinstance(outcome, httpx.Response):
            for asked in (retry_after(outcome.headers), self.rate_limit(outcome)):
                if asked is not None:
                    return asked
            if outcome.status_code == 429:
                first = 10  # Rate limits last minutes.
        return backoff(state.attempt_number, first, 120)

    def _announce(self, state: RetryCallState) -> None:
        outcome = _outcome(state)
        what = f"answered {outcome.status_code}" if isinstance(outcome, httpx.Response) else "did not answer"
        self.say(f"{self.service} {what}. Trying again in {duration(state.upcoming_sleep)}.")


def _outcome(state: RetryCallState) -> object:
    return state.outcome and (state.outcome.exception() or state.outcome.result())

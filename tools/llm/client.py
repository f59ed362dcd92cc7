"""Plain, unstreamed requests through LiteLLM. None carries tools."""

import asyncio
import os
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from langchain_core.messages import BaseMessage, convert_to_openai_messages

from ...core.errors import UsageError, UserError
from ...core.model.settings import Settings
from ..http.pauses import backoff, retry_after
from ..runners.commands import parse_command
from ..runners.environment import Secrets
from .budget import Budget
from .prices import CHARACTERS_A_TOKEN, longest_answer, price_of
from .quiet_litellm import load_litellm

_TRIES = 5
_RATE_LIMITED_TRIES = 20
_LONGEST_PAUSE = 60
_JOBS_LOST_IN_A_ROW = 4
_DENSEST_TEXT = 2.5
"""Characters a token that a budget allows for."""


class ModelUnusable(UserError):
    """No further request can succeed until a person acts."""


class RequestFailed(Exception):
    """This request failed, and others may not."""


class PromptTooLong(RequestFailed):
    pass


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False


class Answering(Protocol):
    async def ask(self, name: str, messages: Sequence[BaseMessage], least_answer: int) -> Reply: ...


def check_model_settings(settings: Settings) -> None:
    if settings.model_command:
        parse_command(settings.model_command)
        if settings.model:
            raise UsageError("--model and --model-command each name who proposes the fixes. Give one of them.")
        if settings.max_cost is not None or settings.max_tokens is not None:
            raise UsageError("--max-cost and --max-tokens cannot hold for --model-command. Use --max-requests instead.")
    if settings.api_key_env and not os.environ.get(settings.api_key_env):
        raise UsageError(f"--api-key-env names {settings.api_key_env}, which is not set. Export the key in it.")
    for name in settings.model if settings.max_cost is not None else ():
        if not price_of(name, settings.price):
            raise UsageError(
                f"No price is known for {name}, so --max-cost cannot hold. "
                "Give --price INPUT,OUTPUT in dollars a million tokens, or use --max-tokens."
            )


class Model:
    def __init__(self, settings: Settings, budget: Budget, secrets: Secrets) -> None:
        self._settings = settings
        self._budget = budget
        self._secrets = secrets
        self._litellm = asyncio.ensure_future(asyncio.to_thread(load_litellm))
        self._quiet_until = 0.0
        self._answered = False
        self._lost_in_a_row = 0

    async def ask(self, name: str, messages: Sequence[BaseMessage], least_answer: int) -> Reply:
        """Waits out rate limits together with every other worker, and retries what may pass."""
        litellm = await asyncio.shield(self._litellm)
        failures = limited = 0
        while True:
            while (pause := self._quiet_until - time.monotonic()) > 0:
                await asyncio.sleep(pause + random.uniform(0, 0.1))
            try:
                reply = await self._request(litellm, name, messages, least_answer)
            except litellm.RateLimitError as error:
                limited += 1
                if limited == _RATE_LIMITED_TRIES or "insufficient_quota" in str(error):
                    raise self._unusable(name, "keeps answering 429", error, "Check its quota") from None
                pause = _pause_after(error, limited)
                self._quiet_until = max(self._quiet_until, time.monotonic() + pause)
                self._budget.hold_others_back(pause)
            except (TimeoutError, *litellm.LITELLM_EXCEPTION_TYPES) as error:
                failures += 1
                self._give_up_if_hopeless(litellm, name, error, failures)
                await asyncio.sleep(_pause_after(error, failures))
            else:
                self._answered, self._lost_in_a_row = True, 0
                return reply

    def _give_up_if_hopeless(self, litellm: Any, name: str, error: Exception, failures: int) -> None:
        status = getattr(error, "status_code", 408)
        if isinstance(error, litellm.ContextWindowExceededError) or status == 413:
            raise PromptTooLong("The prompt is too long for the model.")
        if status in (401, 402, 403) or "api_key" in str(error).lower():
            raise self._unusable(name, "refused the key", error, "Set a valid key in the environment")
        if (status == 408 or status >= 500) and failures < _TRIES:
            return
        self._lost_in_a_row += 1
        if status == 404 or not self._answered or self._lost_in_a_row >= _JOBS_LOST_IN_A_ROW + self._settings.workers:
            raise self._unusable(name, "does not answer", error, "Check --model and --api-base")
        raise RequestFailed(f"The model did not answer: {self._first_line(error)}")

    def _unusable(self, name: str, what: str, error: Exception, remedy: str) -> ModelUnusable:
        return ModelUnusable(f"The model {name} {what} ({self._first_line(error)}). {remedy}, then run this again.")

    def _first_line(self, error: Exception) -> str:
        return self._secrets.redact(str(error) or "timed out").strip().splitlines()[0].removeprefix("litellm.")[:200]

    async def _request(self, litellm: Any, name: str, messages: Sequence[BaseMessage], least_answer: int) -> Reply:
        settings, price = self._settings, price_of(name, self._settings.price)
        characters = sum(len(message.text) for message in messages)
        most = int(characters / _DENSEST_TEXT)
        async with self._budget.reserve(most, least_answer, price) as answer_limit:
            limits = (answer_limit, answer_limit and longest_answer(name), settings.max_answer_tokens)
            request = litellm.acompletion(
                **self._address(name),
                messages=convert_to_openai_messages(messages),
                max_tokens=min(filter(None, limits), default=None),
                temperature=settings.temperature,
                timeout=settings.model_timeout,
                max_retries=0,
            )
            # LiteLLM's limit is for each read, which a server that drips bytes never reaches.
            response = await asyncio.wait_for(request, settings.model_timeout + 1)
            choice = response.choices[0] if response.choices else None
            text: str = (choice and choice.message.content) or ""
            usage = getattr(response, "usage", None)
            sent = (usage and usage.prompt_tokens) or int(characters / CHARACTERS_A_TOKEN)
            received = (usage and usage.completion_tokens) or int(len(text) / CHARACTERS_A_TOKEN)
            # LiteLLM's figure knows of cached input, but calls an unknown local model free.
            billed = None if settings.price else response._hidden_params.get("response_cost")
            self._budget.charge(most, sent, received, (billed or price.of(sent, received)) if price else None)
        return Reply(text, bool(choice) and choice.finish_reason == "length")

    def _address(self, name: str) -> dict[str, str | None]:
        settings = self._settings
        key = os.environ[settings.api_key_env] if settings.api_key_env else None
        if settings.api_base and "/" not in name and not price_of(name, None):
            name = f"openai/{name}"
        if settings.api_base and name.startswith("openai/") and not os.environ.get("OPENAI_API_KEY"):
            key = key or "none"  # A local server needs no key, but the client insists on one.
        return {"model": name, "api_base": settings.api_base, "api_key": key}


def _pause_after(error: Exception, failures: int) -> float:
    asked = retry_after(getattr(error, "litellm_response_headers", None) or {})
    return backoff(failures, 0.3, _LONGEST_PAUSE) if asked is None else min(asked, 10 * _LONGEST_PAUSE)

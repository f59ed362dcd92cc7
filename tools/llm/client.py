"""Plain, unstreamed requests through LiteLLM. None carries tools."""

import asyncio
import os
import random
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import distributions
from typing import Any, Protocol

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from pydantic import BaseModel

from ...core.errors import UsageError, UserError
from ...core.model.settings import Settings
from ...core.text.wording import one_line
from ..http.pauses import backoff
from ..runners.commands import parse_command
from ..runners.environment import Secrets
from .budget import Budget
from .catalog import CHARACTERS_A_TOKEN, listing_of, price_of
from .faults import Fault, Kind, fault_of
from .quiet_litellm import load_litellm
from .request import Endpoint

SMALL_TALK = "Answer with the word ok."
_TRIES: dict[Kind, int] = {"rate": 20, "busy": 8, "unreachable": 5, "timeout": 2}
"""A request that timed out has been paid for."""
_PERHAPS_THE_PROMPTS: tuple[Kind, ...] = ("rejected", "empty", "busy", "timeout")
_LONGEST_PAUSE = 60
_JOBS_LOST_IN_A_ROW = 4
_DENSEST_TEXT = 2.5
"""Bytes a token that a budget allows for."""
_WORDS: dict[Kind, tuple[str, str]] = {
    "key": ("refused the key", "Set a valid key in the environment"),
    "balance": ("has no credit or quota left", "Add to it, or wait until it is renewed"),
    "no_model": ("is not known to its provider", "Check --model and --api-base"),
    "rate": ("keeps answering 429", "Check its quota"),
    "busy": ("is overloaded or down", "Wait a while"),
    "unreachable": ("does not answer", "Check --model and --api-base"),
    "timeout": ("does not answer in time", "Raise --model-timeout"),
    "empty": ("gives empty answers", "Check the model"),
    "rejected": ("rejects the requests", "Put that right"),
    "filter": ("refused the prompt, or its content filter did", "Name another model"),
    "too_long": ("finds the prompt too long", "Name a model with a larger context"),
}


class ModelUnusable(UserError):
    """No further request can succeed until a person acts."""


class RequestFailed(Exception):
    """This request failed, and others may not."""


class PromptRefused(RequestFailed):
    """It would fail again, because of what the prompt holds."""


class PromptTooLong(PromptRefused):
    pass


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False


class Answering(Protocol):
    async def ask(
        self, name: str, messages: Sequence[BaseMessage], least_answer: int, schema: type[BaseModel] | None = None
    ) -> Reply:
        """A provider that has structured output is held to the `schema`."""
        ...


def check_model_settings(settings: Settings) -> None:
    if settings.model_command:
        parse_command(settings.model_command)
        if settings.model:
            raise UsageError("--model and --model-command each name who proposes the fixes. Give one of them.")
        if settings.max_cost is not None or settings.max_tokens is not None:
            raise UsageError("--max-cost and --max-tokens cannot hold for --model-command. Use --max-requests instead.")
    if settings.api_key_env and not os.environ.get(settings.api_key_env):
        raise UsageError(f"--api-key-env names {settings.api_key_env}, which is not set. Export the key in it.")
    for name in settings.model:
        if _on_vertex(name) and not any(distributions(name="google-auth")):
            raise UsageError(f"{name} needs Google's login library. Install it: pip install 'sonarremedy[vertex]'")
        if settings.max_cost is not None and not price_of(name, settings.price):
            raise UsageError(
                f"No price is known for {name}, so --max-cost cannot hold. "
                "Give --price INPUT,OUTPUT in dollars a million tokens, or use --max-tokens."
            )


def _on_vertex(name: str) -> bool:
    return (name if "/" in name else listing_of(name).get("litellm_provider", "")).startswith("vertex_ai")


@dataclass(frozen=True)
class _Question:
    endpoint: Endpoint
    messages: Sequence[BaseMessage]
    least_answer: int


class Model:
    def __init__(self, settings: Settings, budget: Budget, secrets: Secrets) -> None:
        self._settings = settings
        self._budget = budget
        self._secrets = secrets
        self._litellm = asyncio.ensure_future(asyncio.to_thread(load_litellm))
        self._endpoints: dict[str, Endpoint] = {}
        self._quiet_until = 0.0
        self._lost_in_a_row = 0

    async def ask(
        self, name: str, messages: Sequence[BaseMessage], least_answer: int, schema: type[BaseModel] | None = None
    ) -> Reply:
        litellm = await asyncio.shield(self._litellm)
        if name not in self._endpoints:
            self._endpoints[name] = Endpoint(litellm, name, self._settings)
        endpoint = self._endpoints[name]
        try:
            reply = await self._diagnosing(_Question(endpoint, messages, least_answer), endpoint.extras(schema))
        except Fault as fault:
            raise self._failure(name, fault) from None
        self._lost_in_a_row = 0
        return reply

    async def _diagnosing(self, question: _Question, extras: dict[str, Any]) -> Reply:
        """An empty balance and a bad prompt can have the same code. A trivial prompt tells them apart."""
        try:
            return await self._retrying(question, extras)
        except Fault as fault:
            if fault.kind not in _PERHAPS_THE_PROMPTS:
                raise
            instructions = [each for each in question.messages if isinstance(each, SystemMessage)]
            trivial = _Question(question.endpoint, [*instructions, HumanMessage(SMALL_TALK)], 1)
            try:
                await self._retrying(trivial, {}, fault.kind)
            except Fault as again:
                raise self._unusable(question.endpoint.name, again) from None
            if fault.kind == "timeout":
                raise
            spare = bool(extras) and fault.kind == "rejected"
        reply = await self._retrying(question, {} if spare else extras)
        question.endpoint.takes_extras &= not spare
        return reply

    async def _retrying(self, question: _Question, extras: dict[str, Any], final: Kind | None = None) -> Reply:
        """Waits out rate limits together with every other worker, and retries what may pass, unless it is `final`."""
        failures = Counter[Kind]()
        while True:
            while (pause := self._quiet_until - time.monotonic()) > 0:
                await asyncio.sleep(pause + random.uniform(0, 0.1))
            try:
                return await self._request(question, extras)
            except Fault as fault:
                failures[fault.kind] += 1
                if fault.unsupported == "max_tokens" and failures[fault.kind] == 1:
                    question.endpoint.limit_parameter = "max_completion_tokens"
                    continue
                if fault.kind == final or failures[fault.kind] >= _TRIES.get(fault.kind, 1):
                    raise
                own = backoff(failures[fault.kind], 0.3, _LONGEST_PAUSE)
                pause = own if fault.wait is None else min(fault.wait, 10 * _LONGEST_PAUSE)
                if fault.kind == "rate":
                    self._quiet_until = max(self._quiet_until, time.monotonic() + pause)
                    self._budget.hold_others_back(pause)
            await asyncio.sleep(pause)

    def _failure(self, name: str, fault: Fault) -> Exception:
        if fault.kind == "too_long":
            return PromptTooLong("The prompt is too long for the model.")
        if fault.kind == "filter":
            return PromptRefused(self._what(name, fault) + ".")
        self._lost_in_a_row += 1
        its_own = fault.kind in _PERHAPS_THE_PROMPTS
        if not its_own or self._lost_in_a_row >= _JOBS_LOST_IN_A_ROW + self._settings.workers:
            return self._unusable(name, fault)
        if fault.kind in ("rejected", "empty"):
            return PromptRefused(f"The model {name} refuses this prompt, and answers others ({self._said(fault)}).")
        return RequestFailed(f"{self._what(name, fault)}. {_WORDS[fault.kind][1]}.")

    def _unusable(self, name: str, fault: Fault) -> ModelUnusable:
        return ModelUnusable(f"{self._what(name, fault)}. {_WORDS[fault.kind][1]}, then run this again.")

    def _what(self, name: str, fault: Fault) -> str:
        return f"The model {name} {_WORDS[fault.kind][0]} ({self._said(fault)})"

    def _said(self, fault: Fault) -> str:
        return one_line(self._secrets.redact(fault.said).strip().partition("\n")[0], 300)

    async def _request(self, question: _Question, extras: dict[str, Any]) -> Reply:
        wanted = question.endpoint.answer_tokens
        response, limit = await self._paid(question, extras)
        choice = response.choices[0] if response.choices else None
        text: str = (choice and choice.message.content) or ""
        ending, refusal = (choice.finish_reason, getattr(choice.message, "refusal", None)) if choice else ("", None)
        if refusal or ending == "content_filter":
            raise Fault("filter", refusal or text or "it gave no reason")
        if ending != "length":
            if not text.strip():
                raise Fault("empty", "an empty answer")
            return Reply(text)
        if limit and limit < wanted:
            raise self._budget.spent()
        details = getattr(getattr(response, "usage", None), "completion_tokens_details", None)
        if text.strip() and not (details and details.reasoning_tokens):
            return Reply(text, cut_off=True)
        if limit and question.endpoint.allow_more_than(limit):
            return await self._request(question, extras)
        if self._settings.max_answer_tokens:
            raise ModelUnusable(
                f"The model {question.endpoint.name} used up --max-answer-tokens on its reasoning. "
                "Raise that limit or lower --reasoning-effort, then run this again."
            )
        return Reply(text, cut_off=True)

    async def _paid(self, question: _Question, extras: dict[str, Any]) -> tuple[Any, int | None]:
        """The response, and the limit on its answer. The budget is charged with whatever may have been used."""
        litellm, settings, endpoint = self._litellm.result(), self._settings, question.endpoint
        price, wanted = price_of(endpoint.name, settings.price), endpoint.answer_tokens
        size = sum(len(message.text.encode(errors="replace")) for message in question.messages)
        most = int(size / _DENSEST_TEXT)
        async with self._budget.reserve(most, question.least_answer, price, wanted) as reserved:
            limit = reserved or (wanted if settings.max_answer_tokens else None)
            request = litellm.acompletion(**endpoint.arguments(question.messages, limit), **extras)
            try:
                # LiteLLM's limit is for each read, which a server that drips bytes never reaches.
                async with asyncio.timeout(settings.model_timeout + 1):
                    response = await request
            except (TimeoutError, *litellm.LITELLM_EXCEPTION_TYPES) as error:
                fault = fault_of(error)
                if fault.billed:
                    self._budget.forfeit(most, reserved or 0, price)
                raise fault from None
            usage = getattr(response, "usage", None)
            text = "".join(choice.message.content or "" for choice in response.choices[:1])
            sent = (usage and usage.prompt_tokens) or int(size / CHARACTERS_A_TOKEN)
            received = (usage and usage.completion_tokens) or int(len(text) / CHARACTERS_A_TOKEN)
            # LiteLLM's figure counts cached input at its price, but calls an unknown local model free.
            billed = None if settings.price else response._hidden_params.get("response_cost")
            self._budget.charge(most, sent, received, (billed or price.of(sent, received)) if price else None)
        return response, limit

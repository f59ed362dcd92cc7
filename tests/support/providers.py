"""Loopback stand-ins that answer in five providers' own wire formats, with the error bodies that those document."""

import json
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from .loopback import LoopbackServer

ENVIRONMENT = {
    **dict.fromkeys(["OPENAI_API_KEY", "AZURE_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"], "stand-in-key"),
    "AWS_BEARER_TOKEN_BEDROCK": "stand-in-key",
    "AWS_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
MODELS = {
    "openai": "openai/gpt-5.5",
    "azure": "azure/gpt-5.5",
    "anthropic": "anthropic/claude-sonnet-5-5",
    "gemini": "gemini/gemini-2.5-pro",
    "bedrock": "bedrock/us.anthropic.claude-sonnet-5-5",
}


@dataclass
class Answer:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def answer(provider, text, sent=1000, received=100, cached=0, ending=None):
    """`sent` includes `cached`, which Anthropic and Bedrock count apart."""
    if provider == "anthropic":
        usage = {"input_tokens": sent - cached, "cache_read_input_tokens": cached, "output_tokens": received}
        message = {"id": "m", "type": "message", "role": "assistant", "model": "claude-sonnet-5-5", "usage": usage}
        content = [{"type": "text", "text": text}] if text else []
        return Answer(200, {**message, "content": content, "stop_reason": ending or "end_turn"})
    if provider == "bedrock":
        usage = {"inputTokens": sent - cached, "cacheReadInputTokens": cached, "outputTokens": received}
        output = {"message": {"role": "assistant", "content": [{"text": text}]}}
        usage["totalTokens"] = sent + received
        return Answer(200, {"output": output, "stopReason": ending or "end_turn", "usage": usage})
    if provider == "gemini":
        usage = {"promptTokenCount": sent, "cachedContentTokenCount": cached, "candidatesTokenCount": received}
        candidate = {"content": {"role": "model", "parts": [{"text": text}]}} if text else {}
        candidates = [{**candidate, "finishReason": ending or "STOP"}]
        return Answer(200, {"candidates": candidates, "usageMetadata": {**usage, "totalTokenCount": sent + received}})
    usage = {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received}
    usage["prompt_tokens_details"] = {"cached_tokens": cached}
    choice = {"index": 0, "finish_reason": ending or "stop", "message": {"role": "assistant", "content": text}}
    head = {"id": "c", "object": "chat.completion", "created": 0, "model": "gpt-5.5"}
    return Answer(200, {**head, "choices": [choice], "usage": usage})


def openai_error(status, kind, code, message, param=None, **more):
    return Answer(status, {"error": {"message": message, "type": kind, "param": param, "code": code, **more}})


def anthropic_error(status, kind, message):
    return Answer(status, {"type": "error", "error": {"type": kind, "message": message}})


def gemini_error(status, name, message, **details):
    listed = [{"@type": f"type.googleapis.com/google.rpc.{kind}", **fields} for kind, fields in details.items()]
    return Answer(status, {"error": {"code": status, "message": message, "status": name, "details": listed}})


def bedrock_error(status, name, message):
    return Answer(status, {"message": message}, {"x-amzn-ErrorType": f"{name}:http://internal.amazon.com/coral/"})


def _refusing_openai():
    made = answer("openai", None)
    made.body["choices"][0]["message"]["refusal"] = "I cannot help with that."
    return made


def _gemini_quota(period):
    violations = [{"quotaId": f"GenerateRequests{period}PerProjectPerModel-FreeTier"}]
    details = {"QuotaFailure": {"violations": violations}, "RetryInfo": {"retryDelay": "7s"}}
    return gemini_error(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", **details)


_INVALID = "invalid_request_error"
_BLOCKED = {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}, "usageMetadata": {"promptTokenCount": 1000}}
FAULTS = {
    "openai": {
        "key": openai_error(401, _INVALID, "invalid_api_key", "Incorrect API key provided."),
        "balance": openai_error(429, "insufficient_quota", "insufficient_quota", "Check your plan."),
        "rate": openai_error(429, "tokens", "rate_limit_exceeded", "Rate limit reached."),
        "busy": openai_error(503, "server_error", None, "The engine is currently overloaded."),
        "no model": openai_error(404, _INVALID, "model_not_found", "The model does not exist."),
        "too long": openai_error(400, _INVALID, "context_length_exceeded", "Your input is too large."),
        "filter": openai_error(400, _INVALID, "invalid_prompt", "Your prompt was flagged."),
        "refusal": _refusing_openai(),
        "temperature": openai_error(
            400, _INVALID, "unsupported_value", "Only the default is supported.", "temperature"
        ),
    },
    "azure": {
        "key": Answer(401, {"error": {"code": "401", "message": "Access denied due to invalid subscription key."}}),
        "rate": Answer(429, {"error": {"code": "429", "message": "Please retry after 6 seconds."}}),
        "busy": Answer(500, {"error": {"code": "InternalServerError", "message": "The server had an error."}}),
        "no model": Answer(404, {"error": {"code": "DeploymentNotFound", "message": "No such deployment."}}),
        "too long": openai_error(400, _INVALID, "context_length_exceeded", "Your input is too large."),
        "filter": openai_error(
            400, None, "content_filter", "Filtered.", "prompt", innererror={"code": "ResponsibleAIPolicyViolation"}
        ),
        "refusal": answer("azure", None, ending="content_filter"),
    },
    "anthropic": {
        "key": anthropic_error(401, "authentication_error", "invalid x-api-key"),
        "balance": anthropic_error(402, "billing_error", "There is an issue with your payment."),
        "rejected": anthropic_error(400, _INVALID, "Your credit balance is too low to access the Anthropic API."),
        "rate": anthropic_error(429, "rate_limit_error", "This request would exceed your rate limit."),
        "busy": anthropic_error(529, "overloaded_error", "Overloaded"),
        "no model": anthropic_error(404, "not_found_error", "model: claude-sonnet-5-5"),
        "too long": anthropic_error(400, _INVALID, "prompt is too long: 1200000 tokens > 1000000 maximum"),
        "filter": anthropic_error(400, _INVALID, "Output blocked by content filtering policy"),
        "refusal": answer("anthropic", "", ending="refusal"),
    },
    "gemini": {
        "key": gemini_error(400, "INVALID_ARGUMENT", "Not valid.", ErrorInfo={"reason": "API_KEY_INVALID"}),
        "balance": _gemini_quota("PerDay"),
        "rejected": gemini_error(400, "FAILED_PRECONDITION", "User location is not supported for the API use."),
        "rate": _gemini_quota("PerMinute"),
        "busy": gemini_error(503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
        "no model": gemini_error(404, "NOT_FOUND", "models/gemini-2.5-pro is not found."),
        "too long": gemini_error(
            400,
            "INVALID_ARGUMENT",
            "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
        ),
        "filter": Answer(200, _BLOCKED),
        "refusal": answer("gemini", "", ending="RECITATION"),
    },
    "bedrock": {
        "key": bedrock_error(403, "AccessDeniedException", "You don't have access to the model."),
        "balance": bedrock_error(400, "ServiceQuotaExceededException", "Your request exceeds the service quota."),
        "rate": bedrock_error(429, "ThrottlingException", "Too many tokens, please wait before trying again."),
        "busy": bedrock_error(424, "ModelErrorException", "The system encountered an unexpected error."),
        "no model": bedrock_error(404, "ResourceNotFoundException", "Model use case details have not been submitted."),
        "too long": bedrock_error(400, "ValidationException", "Input is too long for requested model."),
        "refusal": answer("bedrock", "Sorry, the model cannot answer this.", ending="guardrail_intervened"),
    },
}


class Provider(LoopbackServer):
    """`script` gets a request's body, and gives an Answer, or None to close the connection."""

    def __init__(self, script=None):
        super().__init__(_Handler)
        self.script = script
        self.requests = []

    @property
    def address(self):
        return self.origin


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        if given := self.server.script(request):
            content = given.body if isinstance(given.body, bytes) else json.dumps(given.body).encode()
            self.send_response(given.status)
            headers = {"Content-Type": "application/json", "Content-Length": len(content), **given.headers}
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

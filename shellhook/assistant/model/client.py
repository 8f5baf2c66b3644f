"""Call an OpenAI-compatible server, and adapt the call to what that server accepts."""

from __future__ import annotations

import json
import os
import re
import time
from dataclasses import dataclass, field
from typing import Any

from shellhook.assistant import privacy
from shellhook.assistant.model import transport
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.settings import Settings

Message = dict[str, str]

LONGEST_TIMEOUT = 86400.0  # seconds; waiting functions fail on a huge value
_DEFAULT_PAUSE = 0.5  # seconds before a retry
_TOKENS_FOR_THINKING = 16384
_OPTIONAL_FIELDS = ("temperature", "response_format", "max_tokens", "max_completion_tokens")
# "Quota" and "billing" alone are no sign of this: Azure and Gemini use both words for a plain rate limit.
_OUT_OF_CREDIT = r"(?i)insufficient.(?:quota|balance|credit)|balance is too low|arrearage|余额不足"
_PAUSE_IN_WORDS = r'(?i)(?:retry (?:after|in) |"retryDelay": *")(\d{1,6}(?:\.\d+)?) ?s'


class ModelError(UserError):
    """The model gave nothing that can be used."""


@dataclass
class Client:
    """A model at a server."""

    base_url: str
    name: str
    key_variable: str
    temperature: float
    max_tokens: int  # raised by `complete` if the model needs more room to think
    timeout: float  # for a whole call, retries included
    extra_body: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_settings(cls, settings: Settings) -> Client:
        return cls(
            base_url=settings["model.base_url"],
            name=settings["model.name"],
            key_variable=settings["model.api_key_env"],
            temperature=settings["model.temperature"],
            max_tokens=settings["model.max_tokens"],
            timeout=settings["model.timeout_seconds"],
            extra_body=settings["model.extra_body"],
        )

    @property
    def host(self) -> str:
        """The server's host and port, without any password that its address holds."""
        return self._root.partition("://")[2].partition("/")[0].rpartition("@")[2]

    @property
    def title(self) -> str:
        return self.name or self.host

    @property
    def _root(self) -> str:
        return self.base_url.strip().partition("?")[0].rstrip("/").removesuffix("/chat/completions")

    def body(self, messages: list[Message], wants_json: bool) -> dict[str, Any]:
        """Return all that would be sent, except for the header with the key."""
        body: dict[str, Any] = {
            "model": self.name,
            "messages": [
                {**message, "content": privacy.without_key(message["content"], self.key_variable)}
                for message in messages
            ],
            "temperature": self.temperature,
            "max_tokens": self.max_tokens,
        }
        if wants_json:
            body["response_format"] = {"type": "json_object"}
        return body | self.extra_body

    def complete(self, messages: list[Message], wants_json: bool = False) -> Any:
        """Return the server's chat completion, decoded from JSON. A busy server is tried once more."""
        body = self.body(messages, wants_json)
        deadline = self._deadline()
        has_paused = False
        while True:
            response = self._send("/chat/completions", body, deadline)
            if response.status in (400, 422) and _adapt_to_complaint(body, response.body):
                continue
            if response.status == 200 and self._give_room_to_think(body, response):
                continue
            pause = _pause_before_retry(response)
            if has_paused or pause is None or time.monotonic() + pause >= deadline:
                return self._decode(response)
            has_paused = True
            time.sleep(pause)

    def list_models(self) -> list[str]:
        listing = self._decode(self._send("/models", None, self._deadline()))
        entries = listing.get("data") if isinstance(listing, dict) else None
        if not isinstance(entries, list):
            return []
        return [str(entry["id"]) for entry in entries if isinstance(entry, dict) and "id" in entry]

    def _give_room_to_think(self, body: dict[str, Any], response: transport.Response) -> bool:
        """Raise the limit on tokens if thinking used them up, and return whether it was raised."""
        limits = [name for name in ("max_tokens", "max_completion_tokens") if body.get(name) == self.max_tokens]
        if not limits or self.max_tokens >= _TOKENS_FOR_THINKING or not ran_out_thinking(self._decode(response)):
            return False
        body[limits[0]] = self.max_tokens = _TOKENS_FOR_THINKING
        return True

    def _deadline(self) -> float:
        return time.monotonic() + min(self.timeout, LONGEST_TIMEOUT)

    def _send(self, path: str, body: dict[str, Any] | None, deadline: float) -> transport.Response:
        if not self._root.lower().startswith(("http://", "https://")):
            raise ModelError(tr("model.base_url must start with http:// or https://"))
        query = self.base_url.strip().partition("?")[2]
        url = f"{self._root}{path}?{query}" if query else self._root + path
        headers = self._headers(is_azure="api-version=" in query)
        try:
            return transport.send(url, headers, body, deadline)
        except transport.ReplyTooLargeError:
            problem = tr("the model's reply is larger than 1 MiB")
        except TimeoutError:
            problem = tr("{server} gave no answer within {seconds:g} s", server=self.host, seconds=self.timeout)
        except Exception as error:  # a bad address or proxy raises more than httpx's own errors
            problem = tr("cannot reach {server}: {reason}", server=self.host, reason=self._safe_to_show(str(error)))
        raise ModelError(problem)

    def _headers(self, is_azure: bool) -> dict[str, str]:
        key = os.environ.get(self.key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ModelError(tr("${variable} holds characters that a key cannot have", variable=self.key_variable))
        headers = {"Content-Type": "application/json"}
        if key:
            headers["Authorization"] = f"Bearer {key}"
        if key and is_azure:
            headers["api-key"] = key
        return headers

    def _decode(self, response: transport.Response) -> Any:
        """Return the JSON of a good response, and raise ModelError for any other."""
        try:
            answer = json.loads(response.body.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            answer = None
        if isinstance(answer, list) and len(answer) == 1:  # Gemini wraps its errors in a list
            answer = answer[0]
        error = answer.get("error") if isinstance(answer, dict) else None
        if response.status == 200 and not error:
            if answer is None:
                raise ModelError(tr("{server} did not answer in JSON; is model.base_url right?", server=self.host))
            return answer
        message = error.get("message") if isinstance(error, dict) else error
        said = self._safe_to_show(str(message or response.body))
        problem = tr("{server} answered {status}: {said}", server=self.host, status=response.status, said=said)
        advice = self._advice_for(response.status)
        raise ModelError(f"{problem.rstrip(': ：')} ({advice})" if advice else problem)

    def _advice_for(self, status: int) -> str:
        if status in (401, 403):
            return tr("check the key in ${variable}", variable=self.key_variable)
        if status == 402:
            return tr("the account has no balance")
        if status == 404 or 300 <= status < 400:
            return tr("check model.base_url and model.name")
        return ""

    def _safe_to_show(self, said: str) -> str:
        """Return a server's message on one short line. Some servers repeat the key that they refuse."""
        return privacy.mask_and_shorten(" ".join(privacy.without_key(said, self.key_variable)[:2000].split()), 200)


def ran_out_thinking(completion: Any) -> bool:
    """Return whether a reply was cut off because the model spent its tokens on thinking."""
    try:
        choice = completion["choices"][0]
        message = choice["message"]
        words = (message.get("content") or "").strip()
        shows_thinking = message.get("reasoning") or message.get("reasoning_content") or "think>" in words
        has_thought = shows_thinking or not words or _counts_thinking(completion.get("usage") or {})
        return choice["finish_reason"] == "length" and bool(has_thought)
    except (LookupError, TypeError, AttributeError):
        return False


def _counts_thinking(usage: dict[str, Any]) -> bool:
    """Return whether the counts of tokens show thinking. Some servers add it only to the total."""
    if (usage.get("completion_tokens_details") or {}).get("reasoning_tokens"):
        return True
    return bool(usage.get("total_tokens", 0) > usage.get("prompt_tokens", 0) + usage.get("completion_tokens", 0))


def _adapt_to_complaint(body: dict[str, Any], complaint: str) -> bool:
    """Drop or rename the fields that the server complains of, and return whether the body changed."""
    refused = [name for name in _OPTIONAL_FIELDS if name in body and name in complaint]
    for name in refused:
        value = body.pop(name)
        if name == "max_tokens" and "max_completion_tokens" in complaint:
            body["max_completion_tokens"] = value
    if "enable_thinking" in complaint and "enable_thinking" not in body:
        body["enable_thinking"] = False
        return True
    return bool(refused)


def _pause_before_retry(response: transport.Response) -> float | None:
    """Return the seconds to wait, or None if trying again cannot help."""
    is_busy = response.status == 429 or response.status >= 500
    if not is_busy or re.search(_OUT_OF_CREDIT, response.body):
        return None
    if (seconds := response.seconds_to_wait()) is not None:
        return seconds
    in_words = re.search(_PAUSE_IN_WORDS, response.body)
    return float(in_words[1]) if in_words else _DEFAULT_PAUSE

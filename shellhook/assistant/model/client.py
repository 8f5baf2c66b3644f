"""One call to an OpenAI-compatible server, under one deadline."""

from __future__ import annotations

import json
import os
import queue
import re
import threading
import time
from dataclasses import dataclass, field
from typing import Any

import httpx

from shellhook.assistant import privacy
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.effects.addresses import is_loopback
from shellhook.settings import Settings

Message = dict[str, str]

_LARGEST_REPLY = 1 << 20
_OPTIONAL_FIELDS = ("temperature", "response_format", "max_tokens", "max_completion_tokens")
# Azure and Gemini speak of quota and billing in a plain rate limit too.
_OUT_OF_CREDIT = re.compile(
    r"insufficient.(?:quota|balance|credit)|balance is too low|arrearage|余额不足", re.IGNORECASE
)
_PAUSE_IN_WORDS = re.compile(r'(?:retry (?:after|in) |"retryDelay": *")(\d{1,6}(?:\.\d+)?) ?s', re.IGNORECASE)
_ROOM_TO_THINK = 16384  # tokens
_USUAL_PAUSE = 0.5
_LONGEST_WAIT = 86400.0


class ModelError(UserError):
    """The server gave nothing that can be used."""


@dataclass
class _Response:
    status: int
    body: str
    retry_after: str


@dataclass
class Client:
    base_url: str
    name: str
    key_variable: str
    temperature: float
    max_tokens: int
    timeout: float
    extra_body: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_settings(cls, settings: Settings) -> Client:
        keys = ("base_url", "name", "api_key_env", "temperature", "max_tokens", "timeout_seconds", "extra_body")
        return cls(*(settings["model." + key] for key in keys))

    @property
    def root(self) -> str:
        return self.base_url.strip().partition("?")[0].rstrip("/").removesuffix("/chat/completions")

    @property
    def place(self) -> str:
        """Host and port, without any password that the address holds."""
        return self.root.partition("://")[2].partition("/")[0].rpartition("@")[2]

    @property
    def title(self) -> str:
        return self.name or self.place

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()

    def body(self, messages: list[Message], wants_json: bool) -> dict[str, Any]:
        """All that is sent, but for the key's header."""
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
        """The server's answer, decoded."""
        body, deadline, may_wait = self.body(messages, wants_json), self._deadline(), True
        while True:
            response = self._fetch("/chat/completions", body, deadline)
            if response.status in (400, 422) and _adapt(body, response.body):
                continue
            if self._give_room_to_think(body, response):
                continue
            pause = _pause_before_retry(response)
            if not may_wait or pause is None or time.monotonic() + pause >= deadline:
                return self._decoded(response)
            may_wait = False
            time.sleep(pause)

    def models(self) -> list[str]:
        """The names that the server offers."""
        listing = self._decoded(self._fetch("/models", None, self._deadline()))
        entries = listing.get("data") if isinstance(listing, dict) else None
        entries = entries if isinstance(entries, list) else []
        return [str(entry["id"]) for entry in entries if isinstance(entry, dict) and "id" in entry]

    def _give_room_to_think(self, body: dict[str, Any], response: _Response) -> bool:
        """Once, if thinking used up the reply's tokens."""
        names = [name for name in ("max_tokens", "max_completion_tokens") if body.get(name) == self.max_tokens]
        if response.status != 200 or not names or self.max_tokens >= _ROOM_TO_THINK:
            return False
        if not ran_out_thinking(self._decoded(response)):
            return False
        body[names[0]] = self.max_tokens = _ROOM_TO_THINK
        return True

    def _deadline(self) -> float:
        return time.monotonic() + min(self.timeout, _LONGEST_WAIT)

    def _fetch(self, path: str, body: dict[str, Any] | None, deadline: float) -> _Response:
        """A thread does the waiting: no socket timeout covers a name look-up, or a server that drips blank lines."""
        import httpx  # noqa: PLC0415

        if not self.root.lower().startswith(("http://", "https://")):
            raise ModelError(tr("model.base_url must start with http:// or https://"))
        if not (self.key.isascii() and self.key.isprintable()):
            raise ModelError(tr("${variable} holds characters that a key cannot have", variable=self.key_variable))
        outcome: queue.SimpleQueue[_Response | Exception] = queue.SimpleQueue()

        def exchange() -> None:
            try:
                outcome.put(self._exchange(path, body, deadline))
            except Exception as error:
                outcome.put(error)

        threading.Thread(target=exchange, daemon=True).start()
        try:
            result = outcome.get(timeout=max(0.0, deadline - time.monotonic()))
        except queue.Empty:
            result = TimeoutError()
        if isinstance(result, _Response):
            return result
        if isinstance(result, ModelError):
            raise result
        if isinstance(result, TimeoutError | httpx.TimeoutException):
            raise ModelError(
                tr("{server} gave no answer within {seconds:g} s", server=self.place, seconds=self.timeout)
            )
        raise ModelError(tr("cannot reach {server}: {reason}", server=self.place, reason=self._told(str(result))))

    def _exchange(self, path: str, body: dict[str, Any] | None, deadline: float) -> _Response:
        import ssl  # noqa: PLC0415

        import httpx  # noqa: PLC0415

        from shellhook.assistant.model import proxies  # noqa: PLC0415

        is_local, query = is_loopback(self.root), self.base_url.strip().partition("?")[2]
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {self.key}"} if self.key else {})
        if self.key and "api-version=" in query:
            headers["api-key"] = self.key  # where Azure looks for it
        transport = httpx.HTTPTransport(
            proxy=None if is_local else proxies.for_address(self.root),  # a proxy cannot reach this machine
            # Plain HTTP on this machine needs no roots, which are slow to load. With none, any TLS would fail.
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_local and self.root.startswith("http:") else True,
        )
        with (
            httpx.Client(
                transport=transport, headers=headers, timeout=max(0.001, deadline - time.monotonic())
            ) as client,
            client.stream(
                "GET" if body is None else "POST",
                self.root + path + f"?{query}" * bool(query),
                content=None if body is None else json.dumps(body),
            ) as response,
        ):
            return _Response(response.status_code, _read(response, deadline), response.headers.get("Retry-After", ""))

    def _decoded(self, response: _Response) -> Any:
        try:
            answer = json.loads(response.body.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            answer = None
        if isinstance(answer, list) and len(answer) == 1:  # as Gemini wraps its errors
            answer = answer[0]
        error = answer.get("error") if isinstance(answer, dict) else None
        if response.status == 200 and answer is not None and not error:
            return answer
        if response.status == 200 and not error:
            raise ModelError(tr("{server} did not answer in JSON; is model.base_url right?", server=self.place))
        said = self._told(str((error.get("message") if isinstance(error, dict) else error) or response.body))
        problem = tr("{server} answered {status}: {said}", server=self.place, status=response.status, said=said)
        advice = self._advice(response.status)
        raise ModelError(f"{problem.rstrip(': ：')} ({advice})" if advice else problem)

    def _advice(self, status: int) -> str:
        if status in (401, 403):
            return tr("check the key in ${variable}", variable=self.key_variable)
        if status == 402:
            return tr("the account has no balance")
        return tr("check model.base_url and model.name") if status == 404 or 300 <= status < 400 else ""

    def _told(self, said: str) -> str:
        """A server's words on one line. Some repeat the key that they refuse."""
        return privacy.extract(" ".join(privacy.without_key(said, self.key_variable)[:2000].split()), 200)


def ran_out_thinking(answer: Any) -> bool:
    """Whether the reply was cut off, and thinking took tokens that its words would have needed."""
    try:
        choice = answer["choices"][0]
        message, usage = choice["message"], answer.get("usage") or {}
        words = (message.get("content") or "").strip()
        counted = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
        uncounted = usage.get("total_tokens", 0) > usage.get("prompt_tokens", 0) + usage.get("completion_tokens", 0)
        thought = message.get("reasoning") or message.get("reasoning_content") or counted or uncounted
        return choice["finish_reason"] == "length" and bool(thought or not words or "think>" in words)
    except (LookupError, TypeError, AttributeError):
        return False


def _read(response: httpx.Response, deadline: float) -> str:
    content = bytearray()
    for chunk in response.iter_bytes():
        content += chunk
        if time.monotonic() > deadline:
            raise TimeoutError
        if len(content) > _LARGEST_REPLY:
            raise ModelError(tr("the model's reply is larger than 1 MiB"))
    return content.decode(errors="replace")


def _adapt(body: dict[str, Any], complaint: str) -> bool:
    """Change the fields that the server names, each at most once. False if there is nothing to change."""
    named = [name for name in _OPTIONAL_FIELDS if name in body and name in complaint]
    for name in named:
        value = body.pop(name)
        if name == "max_tokens" and "max_completion_tokens" in complaint:
            body["max_completion_tokens"] = value
    if "enable_thinking" in complaint and "enable_thinking" not in body:
        body["enable_thinking"] = False
        return True
    return bool(named)


def _pause_before_retry(response: _Response) -> float | None:
    """None if trying again cannot help."""
    if (response.status != 429 and response.status < 500) or _OUT_OF_CREDIT.search(response.body):
        return None
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", response.retry_after):
        return float(response.retry_after)
    if told := _PAUSE_IN_WORDS.search(response.body):
        return float(told[1])
    from email.utils import mktime_tz, parsedate_tz  # noqa: PLC0415

    date = parsedate_tz(response.retry_after)
    return max(0.0, mktime_tz(date) - time.time()) if date else _USUAL_PAUSE

"""A scripted OpenAI-compatible server on loopback."""

import contextlib
import json
import socket
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STALL, DRIP = "stall", "drip"


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def says(content, finish_reason="stop", **message):
    message = {"role": "assistant", "content": content, **message}
    return Reply({"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})


def as_json(line, **fields):
    return json.dumps({"intent": "the intent", "command": line, "risky": False, "reason": "the reason", **fields})


def writes(line, **fields):
    return says(as_json(line, **fields))


def fails(status, message, **headers):
    return Reply({"error": {"message": message}}, status, {name.replace("_", "-"): v for name, v in headers.items()})


# Replies that can give no command, each with what the person is told.
_GOOD = as_json("touch made")
_OVERLOADED = fails(529, "overloaded", Retry_After="0")
UNUSABLE = {
    "refusal": ([says(None, refusal="I will not")], "refused: I will not"),
    "null": ([says(None)], "reply was empty"),
    "empty": ([says("")], "reply was empty"),
    "only reasoning": ([says("", reasoning=_GOOD, reasoning_content=_GOOD)], "reply was empty"),
    "endless thinking": ([says("<think>" + _GOOD)], "reply was empty"),
    "cut off": ([says(_GOOD, "length")], "cut off"),
    "prose": ([says("Just run touch made")], "not the JSON"),
    "wrong type": ([says(as_json(["touch", "made"]))], "not the JSON"),
    "unexplained": ([says('{"command": "touch made"}')], "did not explain"),
    "escape": ([writes("touch made\x1b[2K")], "control characters"),
    "newline": ([writes("ls\ntouch made")], "control characters"),
    "direction mark": ([writes("touch \u202emade")], "control characters"),
    "escape in reason": ([writes("touch made", reason="\x1b]0;title\a")], "control characters"),
    "html": ([Reply("<html>hello</html>")], "did not answer in JSON"),
    "no choices": ([Reply({"choices": []})], "not a chat completion"),
    "bad key": ([fails(401, "wrong key")], "check the key in $SHELLHOOK_API_KEY"),
    "no balance": ([fails(402, "pay first")], "no balance"),
    "quota": ([fails(429, "insufficient_quota")], "insufficient_quota"),
    "error in a list": ([Reply([{"error": {"message": "bad model"}}], 400)], "answered 400: bad model"),
    "thinks without end": ([says("", "length", reasoning="hmm")] * 2, "thought until its tokens ran out"),
    "long wait": ([fails(429, "slow down", Retry_After="600")], "slow down"),
    "overloaded": ([_OVERLOADED, _OVERLOADED], "529: overloaded"),
}
# Replies that end in `touch made` all the same.
USABLE = {
    "think block": [says(f"<think>rm it? {{no}}</think>\n{_GOOD}")],
    "closing tag only": [says(f"hmm</think>{_GOOD}")],
    "fence": [says(f"```json\n{_GOOD}\n```")],
    "reasoning beside": [says(_GOOD, reasoning=as_json("touch other"), reasoning_content="x")],
    "queued": [Reply("\n\n\n" + json.dumps(says(_GOOD).body))],
    "loading": [fails(503, "Loading model", Retry_After="0"), says(_GOOD)],
    "Gemini's rate limit": [fails(429, "You exceeded your quota, check billing. Please retry in 0.01s"), says(_GOOD)],
    "Azure's rate limit": [fails(429, "See https://aka.ms/oai/quotaincrease", Retry_After="0"), says(_GOOD)],
    "thinks at length": [says("<think>hmm", "length"), says(_GOOD)],
    "no temperature": [fails(400, "Unsupported value: 'temperature'"), says(_GOOD)],
    "no response_format": [fails(422, "response_format is not permitted"), says(_GOOD)],
    "other token field": [fails(400, "'max_tokens' is not supported. Use 'max_completion_tokens'"), says(_GOOD)],
    "no thinking": [fails(400, "enable_thinking must be set to false for non-streaming calls"), says(_GOOD)],
}
EVERY_QUIRK = [
    *(replies[0] for name, replies in USABLE.items() if len(replies) > 1 and "rate limit" not in name),
    Reply("\n\n" + json.dumps(says(f"<think>hmm</think>```json\n{_GOOD}\n```", reasoning="hmm").body)),
]


def dead_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}/v1"


class ScriptedServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.bodies, self.keys, self.paths = [], [], [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def will(self, *replies):
        self.replies += replies

    @property
    def heard(self):
        """The messages of every call, as one text."""
        return "\n".join(message["content"] for body in self.bodies for message in body["messages"])

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.paths.append(self.path)
        self._send(Reply({"data": [{"id": "coder:14b"}, {"id": "tiny:1.5b"}]}))

    def do_POST(self):
        server = self.server
        server.paths.append(self.path)
        server.keys.append(self.headers["Authorization"])
        server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        reply = server.replies.pop(0) if server.replies else fails(418, "the script has run out")
        with contextlib.suppress(OSError):
            if reply == STALL:
                server.closing.wait()
            elif reply == DRIP:
                self._send(Reply(""))
                while not server.closing.wait(0.02):
                    self.wfile.write(b"\n")
            else:
                self._send(reply)

    def _send(self, reply):
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode())

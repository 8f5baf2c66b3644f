"""Runs a host against a model that plays a script, on loopback. A program, so that it can start in a network namespace.

Standard input holds the plan: the host's `command`, `env` and `files`, in which {url} is the model's address, and the
`steps`. A step is a tool call or, between two calls, a `person`'s shellhook command or a `shell` line. The output has
the first request and, for each call, what the model was told and what the file that it `watch`es then held.
"""

import contextlib
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SHELLHOOK = [sys.executable, "-m", "shellhook"]


class Script:
    def __init__(self, steps):
        self.steps = steps
        self.opening = None
        self.pending = None
        self.results = []

    def next_call(self, request):
        if not request.get("tools"):
            return None  # the host wants a title or a summary
        self.opening = self.opening or json.dumps(request, ensure_ascii=False)
        if self.pending:
            watched = Path(self.pending.get("watch", ""))
            messages = request.get("messages") or request.get("input") or request["contents"]
            named = [index for index, message in enumerate(messages) if self.pending["id"] in json.dumps(message)]
            told = messages[min(named[0] + 1, named[-1]) :]  # Codex puts a hook's note before the result
            self.results.append({"told": json.dumps(told), "file": watched.read_text() if watched.is_file() else None})
        while self.steps and "tool" not in self.steps[0]:
            step = self.steps.pop(0)
            command = ["sh", "-c", step["shell"]] if "shell" in step else [*SHELLHOOK, *step["person"]]
            with contextlib.suppress(subprocess.TimeoutExpired):
                seconds = 30 if "shell" in step else None
                subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False, timeout=seconds)
        self.pending = {**self.steps.pop(0), "id": f"call_{len(self.results):03}"} if self.steps else None
        return self.pending


def openai_events(call):
    delta = {"content": "Done."}
    if call:
        function = {"name": call["tool"], "arguments": json.dumps(call["input"])}
        delta = {"tool_calls": [{"index": 0, "id": call["id"], "type": "function", "function": function}]}
    for choice in (
        {"delta": {"role": "assistant", **delta}},
        {"delta": {}, "finish_reason": "tool_calls" if call else "stop"},
    ):
        chunk = {"id": "reply", "object": "chat.completion.chunk", "model": "mock", "choices": [{"index": 0, **choice}]}
        yield f"data: {json.dumps(chunk)}\n\n"
    yield "data: [DONE]\n\n"


def anthropic_events(call):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": call["id"], "name": call["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": call["id"] if call else "last", "type": "message", "role": "assistant", "model": "mock"}
    for event in (
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ):
        yield f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"


def responses_events(call):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call:
        arguments = json.dumps(call["input"])
        item = {"type": "function_call", "call_id": call["id"], "name": call["tool"], "arguments": arguments}
    for event in (
        {"type": "response.created", "response": {"id": "reply"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "reply"}},
    ):
        yield f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"


def gemini_events(call):
    part = {"text": "Done."}
    if call:
        part = {"functionCall": {"id": call["id"], "name": call["tool"], "args": call["input"]}}
    chunk = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    yield f"data: {json.dumps(chunk)}\n\n"


PROTOCOLS = {"chat/completions": openai_events, "/responses": responses_events, "/models/": gemini_events}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        events = next((events for mark, events in PROTOCOLS.items() if mark in self.path), anthropic_events)
        body = "".join(events(self.server.script.next_call(request))).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def main():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    plan = json.loads(sys.stdin.read().replace("{url}", f"http://127.0.0.1:{server.server_port}"))
    server.script = script = Script(plan["steps"])
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name, content in plan["files"].items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)
    subprocess.run(
        plan["command"], env=plan["env"], stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=240, check=True
    )
    print(json.dumps({"opening": script.opening, "results": script.results}))


if __name__ == "__main__":
    main()

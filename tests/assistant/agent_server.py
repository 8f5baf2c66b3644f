"""Runs a command beside a scripted server that speaks each agent CLI's protocol. A program, for a network namespace.

Standard input holds the plan: the `command`, its `env` and `files`, in which {url} is the server's address, a tool
`call` that the model tries first, and the `reply` that it gives after that. The output has every request.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.hosts.scripted_model import anthropic_events, openai_events


def responses_events(call):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call and isinstance(call["input"], str):
        item = {"type": "custom_tool_call", "call_id": call["id"], "name": call["tool"], "input": call["input"]}
    elif call:
        item = {"type": "function_call", "call_id": call["id"], "name": call["tool"]}
        item["arguments"] = json.dumps(call["input"])
    for event in (
        {"type": "response.created", "response": {"id": "reply"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "reply"}},
    ):
        yield f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"


def gemini_events(call):
    part = {"functionCall": {"name": call["tool"], "args": call["input"]}} if call else {"text": "Done."}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield f"data: {json.dumps({'candidates': [candidate]})}\n\n"


PROTOCOLS = {
    "chat/completions": openai_events,
    "/messages": anthropic_events,
    "/responses": responses_events,
    "streamGenerateContent": gemini_events,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        plan, requests = self.server.plan, self.server.requests
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        events = next((events for path, events in PROTOCOLS.items() if path in self.path), None)
        if events is None:
            self.send_error(404)
            return
        requests.append(request)
        call = {**plan["call"], "id": "call_0"} if len(requests) == 1 else None
        body = "".join(events(call)).replace('"Done."', json.dumps(plan["reply"])).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def main():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.plan = plan = json.loads(sys.stdin.read().replace("{url}", f"http://127.0.0.1:{server.server_port}"))
    server.requests = []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name, content in plan["files"].items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)
    done = subprocess.run(
        plan["command"], env=plan["env"], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
    )
    print(json.dumps({"output": done.stdout, "errors": done.stderr, "requests": server.requests}))


if __name__ == "__main__":
    main()

"""Runs a command beside a scripted server that speaks each agent CLI's protocol. A program, for a network namespace.

Standard input holds the plan: the `command`, its `env` and `files`, in which {url} is the server's address, a tool
`call` that the model tries first, and the `reply` that it gives after that. The output has every request.
"""

import json
import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

from tests.agents.engines import scripted_model


def responses_events(call):
    """Codex's `exec` takes a script, in place of arguments."""
    opening, item, closing = scripted_model.responses_events(call)
    if call and isinstance(call["input"], str):
        custom = {"type": "custom_tool_call", "call_id": call["id"], "name": call["tool"], "input": call["input"]}
        event = {"type": "response.output_item.done", "item": custom}
        item = f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
    return opening, item, closing


PROTOCOLS = {
    "chat/completions": scripted_model.openai_events,
    "/messages": scripted_model.anthropic_events,
    "/responses": responses_events,
    "streamGenerateContent": scripted_model.gemini_events,
}


class Script:
    def __init__(self, call):
        self.call = {**call, "id": "call_0"}
        self.requests = []

    def next_call(self, request):
        self.requests.append(request)
        return self.call if len(self.requests) == 1 else None


class Handler(scripted_model.Handler):
    def do_POST(self):
        if any(mark in self.path for mark in PROTOCOLS):
            super().do_POST()
        else:
            self.send_error(404)


def ending_in(reply, events):
    return lambda call: (event.replace('"Done."', json.dumps(reply)) for event in events(call))


def main():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    plan = json.loads(sys.stdin.read().replace("{url}", f"http://127.0.0.1:{server.server_port}"))
    server.script = Script(plan["call"])
    scripted_model.PROTOCOLS = {mark: ending_in(plan["reply"], events) for mark, events in PROTOCOLS.items()}
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name, content in plan["files"].items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)
    done = subprocess.run(
        plan["command"], env=plan["env"], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
    )
    print(json.dumps({"output": done.stdout, "errors": done.stderr, "requests": server.script.requests}))


if __name__ == "__main__":
    main()

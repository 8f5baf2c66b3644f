"""Plays the person: runs a host, answers its permission prompts in turn, and records each in a file.

Arguments: that file, the answers (`allow,deny`), and the host's command. A script `meanwhile` beside that file runs
while each prompt stands.
"""

import json
import subprocess
import sys
from pathlib import Path

STREAMS = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]


def main(notes, answers, *command):
    answers, prompts = answers.split(","), []
    with subprocess.Popen([*command, *STREAMS], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as host:

        def send(message):
            print(json.dumps(message), file=host.stdin, flush=True)

        send({"type": "control_request", "request_id": "first", "request": {"subtype": "initialize"}})
        send({"type": "user", "message": {"role": "user", "content": "go"}})
        for message in map(json.loads, host.stdout):
            if message["type"] == "control_request":
                prompts.append(message["request"])
                if (script := Path(notes).with_name("meanwhile")).exists():
                    subprocess.run(["sh", script], stdout=sys.stderr, check=True, timeout=60)
                answer = {"behavior": answers.pop(0), "message": "No.", "updatedInput": prompts[-1]["input"]}
                answer["allowed"] = answer["behavior"] == "allow"  # as the CodeBuddy engine spells it
                response = {"subtype": "success", "request_id": message["request_id"], "response": answer}
                send({"type": "control_response", "response": response})
            elif message["type"] == "result":
                host.stdin.close()
    Path(notes).write_text(json.dumps(prompts))


if __name__ == "__main__":
    main(*sys.argv[1:])

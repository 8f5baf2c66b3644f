"""Stands between Claude Code and nobody: answers its permission prompts in turn, and notes each in a file.

Arguments: that file, the answers (`allow,deny`), and the host's command.
"""

import json
import subprocess
import sys
from pathlib import Path

STREAMS = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]


def main(notes, answers, *command):
    answers, prompts = answers.split(","), []
    words = [*command, "-p", *STREAMS, "--permission-prompt-tool", "stdio"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as host:

        def send(message):
            print(json.dumps(message), file=host.stdin, flush=True)

        send({"type": "user", "message": {"role": "user", "content": "go"}})
        for message in map(json.loads, host.stdout):
            if message["type"] == "control_request":
                prompts.append(message["request"])
                answer = {"behavior": answers.pop(0), "message": "No.", "updatedInput": prompts[-1]["input"]}
                response = {"subtype": "success", "request_id": message["request_id"], "response": answer}
                send({"type": "control_response", "response": response})
            elif message["type"] == "result":
                host.stdin.close()
    Path(notes).write_text(json.dumps(prompts))


if __name__ == "__main__":
    main(*sys.argv[1:])

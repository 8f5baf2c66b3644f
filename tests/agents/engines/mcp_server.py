"""An MCP server with one tool, `query`, which only notes its SQL in the file that the argument names."""

import json
import sys
from pathlib import Path

TOOL = {"name": "query", "inputSchema": {"type": "object", "properties": {"sql": {"type": "string"}}}}
ABOUT = {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": {"name": "db", "version": "1"}}
RESULTS = {"initialize": ABOUT, "tools/list": {"tools": [TOOL]}, "tools/call": {"content": []}}

if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if request.get("method") == "tools/call":
            Path(sys.argv[1]).write_text(request["params"]["arguments"]["sql"])
        if "id" in request:
            known = request["method"] in RESULTS
            reply = {"result": RESULTS[request["method"]]} if known else {"error": {"code": -32601, "message": "no"}}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)

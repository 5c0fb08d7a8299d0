"""A server that does as each line says: it sends back its "raw" text, or answers with its "result".

Both are under params._meta. Any other line is sent back as it came.
"""

import json
import os
import sys
import time

for line in sys.stdin.buffer:
    try:
        message = json.loads(line)
        wish = message["params"]["_meta"]
    except (ValueError, LookupError, TypeError):
        wish = {"raw": line.decode("latin-1")}
    time.sleep(wish.get("sleep", 0))
    if "result" in wish:
        wish["raw"] = json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": wish["result"]}) + "\n"
    sys.stdout.buffer.write(wish["raw"].encode("latin-1"))
    sys.stdout.buffer.flush()
    if "exit" in wish:
        os._exit(wish["exit"])

"""Save a small store of today's format, for every later release to open: make.py VERSION.

It works in /srv/shop, so that the store holds no one's own paths. Run it as: unshare -Urm python make.py VERSION
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent.parent))
from support import Ctx, after, bash, event, log, open_store, read, source  # noqa: E402

from ctxsieve.store import documents  # noqa: E402

subprocess.run(["mount", "-t", "tmpfs", "scratch", "/srv"], check=True)
os.makedirs("/srv/shop")
os.chdir("/srv/shop")
os.environ.clear()
os.environ.update(HOME="/srv", CTX_HOME="/srv/data", LANG="C.UTF-8")
ctx = Ctx()
ctx.hook(event("SessionStart", source="startup"))
ctx.hook(
    event(
        "UserPromptSubmit",
        prompt="Add refunds to the cart. Never touch the migrations folder. 답은 항상 한국어로 해줘.",
    )
)
ctx.hook(bash("make check", log(120)))
ctx.hook(read("/srv/shop/steps.py", source(6)))
ctx.hook(after("Edit", {"file_path": "/srv/shop/cart.py", "old_string": "a", "new_string": "b"}, {}))
ctx.hook(after("TodoWrite", {"todos": [{"content": "Round the refund", "status": "pending"}]}, {}))
ctx.hook(
    event(
        "PostToolUseFailure",
        tool_name="Bash",
        tool_input={"command": "pytest"},
        error="Exit code 1\nFAILED test_refund",
    )
)
for codec in ("cp949", "utf-16"):
    ctx("digest", "--command", f"build {codec}", stdin=f"오류: 파일을 찾을 수 없습니다 {codec}\n".encode(codec) * 3)
with open_store() as store:
    documents.put(store, [b"# Refunds\n\nA refund takes a fortnight.\n"], "guide", "guide")
ctx("search", "refund")
target = HERE / sys.argv[1]
shutil.copytree(
    store.layout.folder,
    target / Path(store.layout.folder).name,
    ignore=shutil.ignore_patterns("code*", "*.lock", "incoming"),
)
(target / "saved-at").write_text(f"{time.time():.0f}\n", encoding="utf-8")

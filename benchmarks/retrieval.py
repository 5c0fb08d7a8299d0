"""How well `ctx find` ranks files, beside plain BM25.

python benchmarks/retrieval.py QUERIES.jsonl CORPORA

A query has "corpus" (a folder in CORPORA), "kind", "query", "relevant" and perhaps "neutral" paths.
"""

import functools
import json
import math
import os
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from ctxsieve.core import launcher
from ctxsieve.finder.languages.catalog import language_of


def ctx_find(folder, query, scratch):
    environment = {"PATH": os.environ["PATH"], "HOME": scratch, "CTX_HOME": scratch}
    command = launcher.argv("find", "--json", "--limit", "10", "--", query)
    printed = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True).stdout
    return [result["path"] for result in json.loads(printed)["results"]]


@functools.cache
def plain_index(folder):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE files USING fts5 (path, text, tokenize = 'porter unicode61')")
    for path in folder.rglob("*"):
        if path.is_file() and language_of(path.name):
            row = (path.relative_to(folder).as_posix(), path.read_text(encoding="utf-8", errors="replace"))
            db.execute("INSERT INTO files VALUES (?, ?)", row)
    return db


def bm25(folder, query, _):
    words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)) or '""'
    rows = plain_index(folder).execute("SELECT path FROM files WHERE files MATCH ? ORDER BY rank LIMIT 10", (words,))
    return [path for (path,) in rows]


def judge(query, paths):
    if not (relevant := query["relevant"]):
        return {"silent": not paths}
    hits = [path in relevant for path in paths if path not in query.get("neutral", ())]
    ideal = sum(1 / math.log2(rank + 2) for rank in range(min(10, len(relevant))))
    recall = sum(hits[:5]) / min(5, len(relevant))
    return {
        "nDCG@10": sum(hit / math.log2(rank + 2) for rank, hit in enumerate(hits)) / ideal,
        "Recall@5": recall,
        "files": len(paths),
        "efficiency": recall / math.log(1 + len(paths)) if paths else 0,
        "silent": not paths,
    }


def main(file, corpora):
    queries = [json.loads(line) for line in Path(file).read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        for system in (ctx_find, bm25):
            kinds = defaultdict(list)
            for query in queries:
                row = judge(query, system(Path(corpora, query["corpus"]).resolve(), query["query"], scratch))
                kinds[query["kind"]].append(row)
                if query["relevant"]:
                    kinds["all"].append(row)
            for kind, rows in sorted(kinds.items()):
                means = (f"{name} {statistics.mean(row[name] for row in rows):.3f}" for name in rows[0])
                print(f"{system.__name__:9}{kind:11}{len(rows):4}  ", "  ".join(means))


if __name__ == "__main__":
    main(*sys.argv[1:])

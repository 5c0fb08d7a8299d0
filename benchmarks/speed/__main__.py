"""ctx's speed and memory, beside `python -c pass`, and beside Context Mode and semble where they are installed.

    python benchmarks/speed [PART...]

Run it with the Python of an ordinary (not editable) install, on a POSIX system. Whole processes are timed by the
clock, in turns. Every program gets a temporary home, and nothing is written outside it.
"""

import argparse
import shutil
from pathlib import Path

import audit
import blueprint
import finder
import growth
import history
import hooks
import proxy
import workbench

PARTS = {
    "hooks": hooks,
    "history": history,
    "finder": finder,
    "workbench": workbench,
    "proxy": proxy,
    "blueprint": blueprint,
    "audit": audit,
    "growth": growth,
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all by default")
parser.add_argument("--rounds", type=int, default=21, help="for each short process")
parser.add_argument("--repository", type=Path, help="for the finder; by default, Python's own library")
parser.add_argument("--prompts", type=Path, help='JSON Lines with a "query" each; by default, made from its names')
parser.add_argument("--markdown", type=Path, help="to index and search; by default, 10 MB made of docstrings")
parser.add_argument("--cjk", type=Path, nargs="*", default=[], help="texts in which to look for two-character words")
parser.add_argument("--context-mode", default=shutil.which("context-mode"), help="its command; by default, on PATH")
parser.add_argument("--semble", default=shutil.which("semble"), help="likewise; SEMBLE_* and HF_* are passed on")
parser.add_argument("--transcripts", type=Path, help="a folder of Claude Code's, for the audit")
parser.add_argument("--ccusage", default=shutil.which("ccusage"), help="its command; by default, on PATH")
options = parser.parse_args()
if unknown := set(options.parts) - PARTS.keys():
    parser.error(f"no such part: {', '.join(unknown)}")
for name in options.parts or PARTS:
    print(f"\n{name}: {PARTS[name].__doc__.splitlines()[0]}", flush=True)
    PARTS[name].measure(options)

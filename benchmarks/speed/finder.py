"""the code index, and a prompt's hook in starts of an empty Python"""

import json
import random
import re
import shutil
import statistics
import sysconfig

from timing import CTX, FLOOR, HOOK, Home, row

QUESTIONS = ("Where is `{}` defined?", "fix the bug in {} when the input is empty", "which code depends on {}")
LONG = 1000  # a prompt of more characters than this is counted as a report
NOT_SOURCE = shutil.ignore_patterns("__pycache__", "site-packages", "test", "config-*", "lib-dynload")


def prompts(options, project):
    if options.prompts:
        return [json.loads(line)["query"] for line in options.prompts.read_text("utf-8").splitlines()]
    texts = (path.read_text("utf-8", "replace") for path in project.rglob("*.py"))
    names = sorted({name for text in texts for name in re.findall(r"(?m)^def (\w{12,})", text)})
    return [QUESTIONS[index % 3].format(name) for index, name in enumerate(random.Random(1).sample(names, 30))]


def measure(options):
    with Home() as home:
        origin, ignore = (
            (options.repository, None) if options.repository else (sysconfig.get_path("stdlib"), NOT_SOURCE)
        )
        shutil.copytree(origin, home.project, symlinks=True, ignore=ignore, dirs_exist_ok=True)
        queries = prompts(options, home.project)
        finders = {"ctx": [*CTX, "find", "--"]} | ({"semble": [options.semble, "search"]} if options.semble else {})
        row("", *finders)
        row("first index and search", *(f"{home.run([*find, queries[0]])[0]:.1f} s" for find in finders.values()))
        with max(home.project.rglob("*.py"), key=lambda path: len(path.parts)).open("a", encoding="utf-8") as file:
            file.write("\ndef newly_added(): ...\n")
        row("a search after one edit", *(f"{home.run([*find, queries[1]])[0]:.2f} s" for find in finders.values()))
        times = zip(
            *([home.run([*find, query])[0] for find in finders.values()] for query in queries[2:7]), strict=True
        )
        row("a search from the command line", *(f"{statistics.median(seconds):.2f} s" for seconds in times))
        row("index size", f"{home.size('code-*') / 1e6:.0f} MB")
        ratios = {False: [], True: []}
        for query in queries:
            ratios[len(query) > LONG].append(prompt_hook(home, query))
        home.check_no_faults()
    for is_long, name in ((False, "prompt hook"), (True, "prompt hook on a report")):
        if len(ratios[is_long]) > 1:
            steps = statistics.quantiles(ratios[is_long], n=20, method="inclusive")
            row(f"{name}, p50 and p95", f"{steps[9]:.1f} x", f"{steps[18]:.1f} x")


def prompt_hook(home, query):
    for begun in home.data.rglob("code.begun"):
        begun.touch()  # so that no refresh runs beside the measurement
    floors = []
    hooks = []
    for turn in range(3):  # the best of three, since a shared machine has slow moments
        floors.append(home.run(FLOOR)[0])
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": f"{turn} {query}", "prompt": query}
        hooks.append(home.run(HOOK, payload)[0])
    return min(hooks) / min(floors)

"""What ctx says is unchanged or the same, and what it says has changed."""

import json
import time
from datetime import UTC, datetime

import pytest
from support import after, bash, configure, event, files_under, log, read

from ctxsieve.sieve.folding.markers import MARKER

TRUE = "\n".join("VERIFY_TLS = True" if n == 40 else f"OPTION_{n} = 'the usual value of option {n}'" for n in range(80))
FALSE = TRUE.replace("= True", "= False")
EDIT = after("Edit", {"file_path": "a.c", "old_string": "a", "new_string": "b"}, {})


@pytest.fixture(autouse=True)
def started(ctx):
    ctx.hook(event("SessionStart", source="startup"))


@pytest.fixture
def see(ctx, project):
    """What the model gets for a read of conf.py."""

    def run(text=TRUE, **fields):
        result = ctx.replaced(read(project / "conf.py", text) | fields)
        return result["file"]["content"] if result else text

    return run


@pytest.fixture
def run(ctx):
    return lambda command, text: (ctx.replaced(bash(command, text)) or {"stdout": text})["stdout"]


@pytest.fixture
def rerun(ctx, run):
    """The notes of a second run's digest."""

    def notes(first, second, command="./check"):
        run(command, first)
        ctx.hook(EDIT | {"cwd": event("")["cwd"]})
        return "\n".join(line for line in run(command, second).split("\n") if line.startswith("» "))

    return notes


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat conf.py", FALSE),
        ("sed -n 41p conf.py", "VERIFY_TLS = False"),
        ("awk /VERIFY/ conf.py", "VERIFY_TLS = False"),
        ("cd .. && grep -rn VERIFY project", "project/conf.py:41:VERIFY_TLS = False"),
        ("git diff -U0", "--- a/conf.py\n+++ b/conf.py\n@@ -41 +41 @@\n-VERIFY_TLS = True\n+VERIFY_TLS = False"),
    ],
    ids=["cat", "sed", "awk", "grep", "diff"],
)
def test_a_line_that_another_tool_showed_changed_is_shown_when_it_changes_back(see, run, command, output):
    see()
    run(command, output)
    assert "VERIFY_TLS = True" in see()


def test_a_view_that_agrees_costs_no_saving_and_the_marker_names_the_file(see, run):
    see()
    run("grep -n VERIFY conf.py", "41:VERIFY_TLS = True")
    shown = see()
    assert "[ctx] lines 2-80 unchanged since you saw them in conf.py" in shown
    assert MARKER.search(shown)


def test_a_read_and_a_cat_stand_in_for_each_other(see, run):
    see()
    assert "the lines left out are unchanged since you saw them in conf.py" in run("cat conf.py", TRUE)


def test_a_file_is_never_said_to_be_the_same_as_another(run):
    texts = {"dev.yaml": FALSE, "prod.yaml": TRUE, "staging.yaml": FALSE}
    assert [run(f"cat {name}", text) for name, text in texts.items()] == list(texts.values())


def test_another_commands_output_is_named_without_its_secrets(run, data):
    secret = "ghp_" + "a1B2c3" * 6
    run(f"./report --token {secret}", log(60))
    assert "the same as in the last output of `./report --token [ctx-masked" in run("./report --again", log(60))
    assert not [file for file in files_under(data) if secret.encode() in file.read_bytes()]


def test_a_run_too_small_to_shorten_is_still_the_last_run(run):
    run("./report", log(60))
    run("./report", "nothing to report")
    assert run("./report", log(60)) == log(60)


def test_an_edit_inside_a_line_that_was_undone_is_shown(ctx, see):
    see()
    ctx.hook(
        after("Edit", {"file_path": "conf.py", "old_string": "True", "new_string": "False"}, {"originalFile": TRUE})
    )
    shown = see()
    assert "VERIFY_TLS = True" in shown
    assert "OPTION_20" not in shown


def record(uuid, parent, kind, content):
    stamp = datetime.fromtimestamp(time.time(), UTC).isoformat()
    fields = {"parentUuid": parent, "type": kind, "message": {"content": content}, "uuid": uuid, "timestamp": stamp}
    return json.dumps(fields, separators=(",", ":")) + "\n"


@pytest.mark.parametrize(("parent", "is_cut"), [("done", True), ("hello", False), (None, False), ("missing", False)])
def test_what_a_rewind_took_away_is_shown_again(ctx, see, home, parent, is_cut):
    transcript = home / "transcript.jsonl"
    text = record("hello", None, "assistant", "Hello") + record("ask", "hello", "user", "Read conf.py")
    ctx.hook(event("UserPromptSubmit", prompt="Read it"))
    text += record("call", "ask", "assistant", [{"type": "tool_use", "id": "t1"}])
    see()
    text += record("side", "call", "user", [{"tool_use_id": "t0"}]) + record(
        "result", "call", "user", [{"tool_use_id": "t1"}]
    )
    text += record("done", "result", "assistant", "Done")
    ctx.hook(event("UserPromptSubmit", prompt="Once more"))
    if parent != "missing":
        transcript.write_text(text + record("again", parent, "user", "Once more") + '{"parentUuid":', encoding="utf-8")
    assert (see(transcript_path=str(transcript)) != TRUE) is is_cut


@pytest.mark.parametrize("count", [60, 400], ids=["repeats left out", "digested"])
def test_a_changed_secret_is_reported_and_not_stored(rerun, data, count):
    text = "".join(f"SERVICE_{n}_HOME=/opt/services/number-{n}/current\n" for n in range(count)) + "DB_PASSWORD={}\n"
    notes = rerun(text.format("kW83hs0Pq1"), text.format("Zr51mm2Xv7"), "printenv")
    assert "a masked value" in notes
    assert "the same output" not in notes
    assert not [file for file in files_under(data) if b"Zr51mm2Xv7" in file.read_bytes()]


def test_only_the_same_output_is_called_the_same(rerun):
    text = log() + "DB_PASSWORD=kW83hs0Pq1\n"
    assert "the same output as the last run" in rerun(text, text)
    later = rerun(log(), log().replace(" 10:", " 11:").replace("ms", ".5ms"), "./other")
    assert "only times, durations, ids or spacing differ" in later
    assert "same" not in later


@pytest.mark.parametrize(
    "form",
    ["GET /api/orders {status} in {ms}ms", "| order-{n} | {status} | {ms}ms |", '{{"id": {n}, "status": {status}}}'],
    ids=["log", "table", "JSON lines"],
)
def test_a_rerun_shows_statuses_that_changed(rerun, form):
    def output(failing):
        rows = [form.format(n=n, ms=n + failing, status=500 if n % 5 < failing else 200) for n in range(300)]
        return "\n".join(rows)

    notes = rerun(output(0), output(1))
    assert "60 lines new, 60 gone" in notes
    assert "200 ×300 in the last run; now 200 ×240, 500 ×60" in notes


@pytest.mark.parametrize("indent", [None, 2])
def test_a_rerun_shows_json_values_that_changed_places(rerun, indent):
    def output(odd):
        return json.dumps({f"service-{n}": {"replicas": 2 if n == odd else 3} for n in range(300)}, indent=indent)

    notes = rerun(output(7), output(200))
    assert ".service-7.replicas from 2 to 3" in notes
    assert ".service-200.replicas from 3 to 2" in notes


def test_a_search_for_a_word_like_an_edit_comes_whole_the_second_time(run):
    text = "\n".join(f"src/part_{n // 50}.py:{n}:    total = add({n})" for n in range(400))
    assert run("grep -rn add src", text) != text
    assert run("grep -rn add src", text).count("total = add(") == 400


@pytest.mark.parametrize("is_on", [True, False])
def test_repeat_removal_has_a_switch_of_its_own(project, see, run, rerun, is_on):
    configure(project, f"[sieve]\nrepeats = {json.dumps(is_on)}\n")
    rows = "\n".join(f"conf.py{'-:'[n == 1]}{n}{'-:'[n == 1]}{line}" for n, line in enumerate(TRUE.split("\n"), 1))
    see()
    assert ("unchanged" in see()) is is_on
    assert ("unchanged" in run("grep -rn -A80 OPTION_0 .", rows)) is is_on
    assert ("unchanged" in run("cat conf.py", TRUE)) is is_on
    assert ("last output" in rerun(log(60), log(60))) is is_on
    assert ("last run" in rerun(log(400, "job"), log(400, "job"), "./other")) is is_on
    assert "Digest" in run("./third", log(400, "task"))

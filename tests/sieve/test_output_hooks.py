"""Commands and searches through the hook, in the light of what came before."""

import json

import pytest
from support import after, assert_faithful, bash, event, handle_in, log, read, source

EDIT = {"file_path": "a.c", "old_string": "a", "new_string": "b"}


@pytest.fixture(autouse=True)
def started(ctx):
    ctx.hook(event("SessionStart", source="startup"))


def grep(content, **given):
    result = {
        "mode": "content",
        "numFiles": 0,
        "filenames": [],
        "content": content,
        "numLines": content.count("\n") + 1,
    }
    return after("Grep", {"pattern": "x", "output_mode": "content", **given}, result)


def test_a_rerun_shows_what_differs_and_always_its_alarms_and_verdict(ctx):
    first = log(30) + "ERROR: one test is still red\n" + log(30, "upload") + "1 failed, 60 passed\n"
    assert ctx.replaced(bash("make test", first)) is None
    second = first.replace("upload 12 served", "upload 12 is new and")
    shown = ctx.replaced(bash("make test", second))["stdout"]
    for fact in (
        "exit 0",
        "upload 12 is new",
        "ERROR: one test is still red",
        "1 failed, 60 passed",
        "the same as in the last output of this call",
    ):
        assert fact in shown
    assert "request 20 " not in shown
    assert_faithful(shown, second)
    assert ctx.replaced(bash("make test", second)) is None


def test_a_rerun_that_is_digested_says_what_came_and_went(ctx):
    ctx.replaced(bash("make test", log() + "FAILED test_login\nFAILED test_cart\n"))
    ctx.hook(after("Edit", EDIT, {}))
    shown = ctx.replaced(bash("make test", log() + "FAILED test_cart\n"))["stdout"]
    assert "0 lines new, 1 gone\n» gone: FAILED test_login" in shown
    assert shown.endswith("\nFAILED test_cart")


def test_a_small_result_is_never_cut_however_often_it_comes(ctx):
    assert [ctx.replaced(bash("make", log(30))) for _ in range(2)] == [None, None]


def test_when_digests_keep_being_fetched_back_less_is_shortened(ctx):
    for word in ("one", "two", "three"):
        ctx("show", handle_in(ctx.replaced(bash(word, log(200, word)))["stdout"]))
    assert ctx.replaced(bash("four", log(200, "four"))) is None


def test_a_file_that_the_prompt_names_is_not_digested(ctx):
    ctx.hook(event("UserPromptSubmit", prompt="What is in app.log?"))
    assert ctx.replaced(bash("cat logs/app.log", log())) is None


@pytest.mark.parametrize("tool", ["Grep", "Bash"])
def test_hits_are_grouped_by_file_with_every_one_kept(ctx, tool):
    files = [f"/work/shop/services/billing/{name}-2-x.py" for name in ("tax", "cart", "pay")]
    rows = [f"{file}{mark}{n}{mark}    total = a:{n}: b" for file in files for n, mark in enumerate("-:-" * 7, 1)]
    text = "\n".join(rows)
    result = ctx.replaced(grep(text) if tool == "Grep" else bash("grep -rnC1 x .", text))
    heading, *lines = result["content" if tool == "Grep" else "stdout"].split("\n")
    assert "paths are under /work/shop/services/billing/; nothing is left out" in heading
    rebuilt = []
    for line in lines:
        if not line[0].isdigit():
            file = f"/work/shop/services/billing/{line}"
        else:
            rebuilt.append(f"{file}{line.lstrip('0123456789')[0]}{line}")
    assert rebuilt == rows


def test_no_hit_is_dropped_while_the_host_would_deliver_it(ctx):
    text = "\n".join(f"src/part_{n // 50}.py:{n}:    total = charge({n})" for n in range(400))
    shown = ctx.replaced(grep(text))["content"]
    assert all(f"\n{n}:    total = charge({n})" in shown for n in range(400))
    assert shown.count("src/part_6.py") == 1


def test_hits_that_the_host_would_cut_stay_reachable(ctx):
    text = "\n".join(f"src/part_{n // 500}.py:{n}:    total = charge({n})" for n in range(4000))
    shown = ctx.replaced(grep(text))["content"]
    assert "4,000 hits in 8 files" in shown
    assert "src/part_6.py:3333:" in ctx("show", handle_in(shown), "--grep", "3333").text


def test_a_few_passages_of_context_are_a_read_and_count_as_seen(ctx, project):
    lines = source().split("\n")[:200]
    text = "\n".join(f"{n}{':' if n == 1 else '-'}{line}" for n, line in enumerate(lines, 1))
    assert ctx.replaced(grep(text, path=str(project / "big.py"), **{"-A": 199})) is None
    again = ctx.replaced(read(project / "big.py", "\n".join(lines), offset=1, limit=200))
    assert "unchanged since you saw them" in again["file"]["content"]


def test_a_list_of_files_loses_its_repeated_folder(ctx):
    names = [f"/work/shop/services/billing/part_{n}.py" for n in range(90)]
    shown = ctx.replaced(after("Glob", {"pattern": "*"}, {"filenames": names, "numFiles": 90, "truncated": False}))
    assert shown["filenames"][1:] == [f"part_{n}.py" for n in range(90)]


def test_an_api_reply_loses_its_links_and_keeps_its_values(ctx):
    links = {f"{n}_url": f"https://api.example.com/repos/shop/things/{n}/{'x' * 30}" for n in range(25)}
    reply = {"id": 77, "body": "Fixed in the last commit.", "html_url": "https://example.com/77", **links}
    shown = ctx.replaced(bash("gh api x", json.dumps(reply)))["stdout"]
    assert all(fact in shown for fact in ('"id": 77', "Fixed in the last commit.", "example.com/77", "links (25)"))
    assert len(shown) < 700


def test_the_text_of_comments_is_kept(ctx):
    bodies = [
        f"Comment {word}. " + f"The {word} path drops an error that its caller needs. " * 8 for word in "ghijklmnopq"
    ]
    comments = [{"id": n, "diff_hunk": "@@ -1 +1 @@\n+x" * 200, "body": body} for n, body in enumerate(bodies)]
    shown = ctx.replaced(bash("gh api x/comments", json.dumps(comments)))["stdout"]
    assert all(body.strip() in shown for body in bodies)
    assert len(shown) < sum(map(len, bodies)) + 700
    assert ctx.replaced(bash("gh api x/comments --jq .[].body", "\n".join(bodies))) is None


def test_a_file_whose_name_starts_with_anothers_keeps_its_own_hits(ctx):
    names = [f"deploy/production/compose.yml{end}" for end in ("", "-prod.yml")]
    shown = ctx.replaced(grep("\n".join(f"{name}:{n}:image: x" for name in names for n in range(1, 40))))["content"]
    assert f"\n{names[1]}\n1:image: x" in shown


def test_counts_stay_beside_their_files(ctx):
    shown = ctx.replaced(bash("grep -rc x .", "\n".join(f"services/billing/part_{n}.py:12" for n in range(90))))
    assert "\npart_7.py:12\n" in shown["stdout"]

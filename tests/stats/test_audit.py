"""Each request is counted once, and every token and dollar has one cause."""

import json
import random
import re

import pytest
from rig.invented import PREFIX, START, Transcript
from support import ROOT

from ctxsieve.stats import simulation
from ctxsieve.stats.audit import Audit, Selection
from ctxsieve.stats.prices import Prices

KEYS = ("requests", "input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")


def audit(ctx, *options):
    return json.loads(ctx("audit", "--json", "--usage-only", *options).text)


def sums(figures):
    return {key: figures[key] for key in KEYS}


def set_prices(data, text):
    data.mkdir(exist_ok=True)
    (data / "config.toml").write_text(text, encoding="utf-8")


def test_subagents_are_included_and_copies_are_not(ctx, transcripts):
    first = Transcript("first").work(2, 3, 500)
    helper = Transcript("first", agent="a1").work(1, 2, 500)
    fork = Transcript("fork", start=START + 86_400).work(1, 1, 500)
    fork.records[:0] = first.records
    for record in helper.records:  # as older versions did
        first.add("progress", data={"agentId": "a1", "message": record})
    first.add("assistant", message={"id": "m", "model": "<synthetic>", "content": [], "usage": {"input_tokens": 0}})
    for each in (first, helper, fork):
        each.save(transcripts)
    report = audit(ctx)
    assert sums(report["usage"]) == first.sums + helper.sums + fork.sums
    assert {each["id"]: sums(each) for each in report["by_conversation"]} == {
        "first": first.sums + helper.sums,
        "fork": fork.sums,
    }
    assert [day["requests"] for day in report["by_day"].values()] == [11, 2]
    assert sums(report["by_project"]["/work/shop"]) == sums(report["usage"])
    assert sums(audit(ctx, "--last", "1")["usage"]) == sums(audit(ctx, "--since", "2026-03-03")["usage"]) == fork.sums


@pytest.mark.parametrize(("hourly", "write_price"), [(False, 6.25), (True, 10)])
def test_published_prices(ctx, transcripts, hourly, write_price):
    talk = Transcript(hourly=hourly).work(1, 3, 2000)
    talk.save(transcripts)
    expected = sum(talk.sums[key] * price for key, price in zip(KEYS, (0, 5, 0.5, write_price, 25), strict=True))
    assert audit(ctx)["usage"]["cost_usd"] == pytest.approx(expected / 1e6, abs=1e-6)
    assert "If you have a subscription" in ctx("audit").text


def test_a_long_window_has_its_own_price(ctx, transcripts):
    talk = Transcript(model="anthropic/claude-sonnet-4-5")
    talk.prompt("x" * 3 * 200_000)
    talk.answer()
    talk.save(transcripts)
    assert audit(ctx)["usage"]["cost_usd"] == pytest.approx(220_000 * 7.5 / 1e6, rel=0.001)


def test_an_unknown_model_gets_no_guess_until_the_user_prices_it(ctx, transcripts, data):
    talk = Transcript(model="claude-opus-99").work(1, 2, 500)
    talk.save(transcripts)
    assert audit(ctx)["usage"]["cost_usd"] is None
    text = ctx("audit").text
    assert "No price is known for claude-opus-99" in text and "$" not in text
    set_prices(data, '[audit.prices."claude-opus-99"]\ninput = 1\noutput = 1.0\n')
    assert audit(ctx)["usage"]["cost_usd"] == pytest.approx((talk.sums.total() - talk.sums["requests"]) / 1e6)
    for wrong in ("input = 1", "input = 1\noutput = -1", 'input = "1"\noutput = 1', "input = 1\noutput = 1\nread = 1"):
        set_prices(data, f"[audit.prices.m]\n{wrong}\n")
        assert "needs input and output" in ctx("audit", status=1).errors


def test_with_many_prices_missing_things_are_compared_by_tokens(ctx, transcripts):
    Transcript("small").work(1, 0, 0).save(transcripts)
    Transcript("large", model="unknown").work(3, 3, 500).save(transcripts)
    assert [each["id"] for each in audit(ctx)["by_conversation"]] == ["large", "small"]
    assert re.search(r"\$0\.\d\d\+ at API prices", ctx("audit", "--usage-only").text)


def test_the_causes_and_the_costliest_call(ctx, transcripts):
    talk = Transcript()
    talk.prompt("Fix it. <private>my salary</private>")
    talk.call("Bash", 9000, command="TOKEN=ghp_" + "a1B2" * 9 + " make logs")
    talk.work(1, 8, 100)
    talk.prompt("Go on", after=1000)
    talk.call("Read", 20_000, file_path="/work/shop/big.py")
    talk.answer()
    talk.save(transcripts)
    report = audit(ctx)
    causes = {cause: figures["tokens"] for cause, figures in report["by_cause"].items()}
    assert causes["fixed prefix"] == pytest.approx(PREFIX * 11, rel=0.01)
    assert causes["cache expiry"] == pytest.approx(PREFIX + 9000 + 8 * 230, rel=0.02)
    assert causes["results of Bash"] == pytest.approx(9000 * 10, rel=0.02)
    first, second = report["costliest_calls"][:2]
    assert (first["requests"], second["requests"], second["call"]) == (11, 1, "Read big.py")
    assert "make logs" in first["call"] and not re.search("ghp_|salary", json.dumps(report))


@pytest.mark.parametrize("seed", range(25))
def test_whatever_the_usage_the_causes_add_up_to_it(transcripts, seed):
    chance = random.Random(seed)
    talk = Transcript(hourly=chance.random() < 0.5)
    for _ in range(8):
        talk.work(1, chance.randrange(4), chance.randrange(3000), pause=chance.choice([0, 900, 9000]))
        if chance.random() < 0.3:
            talk.compact(chance.randrange(3000), is_summary=chance.random() < 0.5)
    for record in chance.sample([each for each in talk.records if each["type"] == "assistant"], 4):
        record["message"]["usage"] = {
            key: chance.choice([0, 5, 90_000]) for key in record["message"]["usage"] if "tokens" in key
        }
    found = Audit([("claude-code", talk.save(transcripts))], Prices({}), Selection(), pytest.fail)
    causes = found.by_cause().values()
    assert sum(each.tokens for each in causes) == pytest.approx(found.total.tokens, abs=3)
    assert sum(each.dollars for each in causes) == pytest.approx(found.total.dollars, abs=1e-4)
    assert min(each.dollars for each in causes) >= 0


def test_damage_is_passed_over_with_a_word(ctx, transcripts):
    talk = Transcript().work(2, 2, 100)
    path = talk.save(transcripts)
    wrong = {"type": "assistant", "message": {"id": "m", "usage": {"input_tokens": "many"}}}
    other = {"type": "notice", "message": "another kind of record"}
    added = f"{json.dumps(wrong)}\n{json.dumps(other)}\n\n[1]\n".encode() + b'\xff\xfe\n{"cut off'
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + added)
    (transcripts / "empty.jsonl").touch()
    done = ctx("audit", "--json")
    assert sums(json.loads(done.text)["usage"]) == talk.sums
    assert f"passed over 4 damaged lines in {path}" in done.errors


def test_output_counts_that_are_too_low_are_called_so(ctx, transcripts):
    talk = Transcript()
    talk.prompt("Explain")
    talk.answer("A long explanation. " * 100)
    talk.save(transcripts)
    assert "unreliable" not in ctx("audit").text
    talk.records[-1]["message"]["usage"]["output_tokens"] = 2
    talk.save(transcripts)
    assert "Output counts are unreliable" in ctx("audit").text


def test_history_is_simulated_and_saves_only_where_it_would_sweep(ctx, transcripts):
    Transcript("long").work(12, 6, 2500, pause=900).save(transcripts)
    Transcript("short").work(1, 3, 2500).save(transcripts)
    long, short = (json.loads(ctx("audit", "--json", transcripts / f"{name}.jsonl").text) for name in ("long", "short"))
    assert 0.3 < long["simulated"]["history"]["share"] < 0.9
    assert short["simulated"]["history"]["saved_usd"] == 0
    assert short["simulated"]["sieve"]["conversations"] == 1
    assert "With ctx (simulated" in ctx("audit").text


def test_the_simulation_has_the_policys_numbers():
    policy = dict(
        re.findall(r"(?m)^const ([A-Z_]+) = ([\d_.]+);", (ROOT / "src/ctxsieve/history/policy.js").read_text("utf-8"))
    )
    shared = [name for name in vars(simulation) if name.isupper() and name in policy]
    assert len(shared) == 11
    assert {name: getattr(simulation, name) for name in shared} == {name: float(policy[name]) for name in shared}

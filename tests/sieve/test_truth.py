"""What holds for every digest of text: odd values are shown, counts are true, and lines come with their owners."""

import json
import random
import re

import pytest
from support import assert_faithful, configure, digest

from ctxsieve.sieve.digest import sampling

NAMES = "amber birch cedar delta ember fjord grove heron inlet juniper kelp larch maple nectar onyx".split()
PAIRS = [(a, b) for a in NAMES for b in NAMES]
# A line with a field that takes few values, its usual value, and an odd one.
FORMS = [
    ("GET /api/orders {} in {ms}ms", "200", "500"),
    ("GET /api/orders {} in {ms}ms", "200", "302"),
    ("served path=/cart status_code={} took={ms}", "200", "503"),
    ('10.0.0.{ms} - - "GET /index.html HTTP/1.1" {} {ms}', "200", "404"),
    ("[GIN] | {} | {ms}ms | 10.0.0.{ms} | GET /ping", "200", "500"),
    ("ticket {n} {}", "filed", "failed"),
    ("release {n} is {}", "stable", "stale"),
    ("node-{n} : ok=9 changed=0 unreachable=0 {} skipped=1", "failed=0", "failed=3"),
    ("replica {hex} of shard {n} is {}", "3/3", "2/3"),
    ("queue {name}-{n} drained with mode {}", "safe", "forced"),
    ("주문 {n} 처리 결과 {}", "승인", "보류"),
    ("    volume {hex} mounted {}", "rw", "ro"),
]
PREFIXES = [
    "",
    "2031-04-02T09:{m:02}:{s:02}.1234567Z ",
    "[09:{m:02}:{s:02}] ",
    "api-1  | ",
    "build\tRun it\t2031-04-02T09:{m:02}:{s:02}.12Z ",
]


def generated(seed, count, odd_count):
    """The lines of an output, and the indexes of those that have the odd value."""
    rng = random.Random(seed)
    form, usual, odd = FORMS[seed % len(FORMS)]
    prefix = rng.choice(PREFIXES)
    planted = rng.sample(range(count), odd_count)
    lines = [
        prefix.format(m=n // 60 % 60, s=n % 60)
        + form.format(
            odd if n in planted else usual,
            n=n,
            ms=rng.randrange(10, 99),
            hex=f"{rng.getrandbits(40):010x}",
            name=rng.choice(NAMES),
        )
        for n in range(count)
    ]
    return lines, planted


def unprefixed(line):
    return line.partition("Z ")[2].strip() or line.strip()


def numbered_quotes(shown):
    """Each row that quotes a line, with that line's index."""
    index = 0
    for row in shown.splitlines()[1:]:
        if gap := re.fullmatch(r"\[…(?:\d+-)?(\d+)\]", row):
            index = int(gap[1])
        elif not row.startswith(("» ", "build\tRun it")):
            yield index, row
            index += 1


@pytest.mark.parametrize("seed", range(48))
def test_one_odd_value_anywhere_is_shown(seed):
    lines, [planted] = generated(seed, 600, 1)
    shown = digest("\n".join(lines) + "\n", "./run.sh")
    assert len(shown) < 4000
    assert unprefixed(lines[planted]) in shown


@pytest.mark.parametrize("seed", range(36))
def test_every_count_is_true_and_only_lines_that_agree_are_alike(seed):
    odd_count = random.Random(seed).choice([2, 30, 120, 300])
    lines, planted = generated(seed, 600, odd_count)
    _, usual, odd = FORMS[seed % len(FORMS)]
    shown = digest("\n".join(lines) + "\n", "./run.sh")
    totals = {usual: 600 - odd_count, odd: odd_count}
    assert odd in shown and usual in shown
    for index, row in numbered_quotes(shown):
        if alike := re.search(r"\[×(\d+) (?:alike|similar)", row):
            assert int(alike[1]) <= totals[odd if index in planted else usual]
        elif counted := re.search(r"\[×(\d+), with (.*)\]$", row):
            for field in counted[2].split("; "):
                counts = dict(re.findall(r"(\S+) ×(\d+)", field))
                assert not counts or "other values" in field or sum(map(int, counts.values())) == int(counted[1])
                for value, count in counts.items():
                    pattern = re.escape(value).replace(r"\#", r"\d+")
                    assert int(count) <= sum(bool(re.search(pattern, line)) for line in lines)


def test_each_status_is_shown_with_its_count():
    lines = [f"GET /api/orders {500 if n % 5 == 4 else 200} in {20 + n % 70}ms" for n in range(600)]
    shown = digest("\n".join(lines), "./load-test.sh")
    assert "[×600, with 200 ×480, 500 ×120]" in shown
    assert_faithful(shown, "\n".join(lines))


@pytest.mark.parametrize("seed", range(len(FORMS)))
def test_an_odd_value_is_shown_in_an_output_that_is_too_big_to_load(seed, monkeypatch):
    monkeypatch.setattr(sampling, "WHOLE_LINES", 1000)
    lines, [planted] = generated(seed, 3000, 1)
    shown = digest("\n".join(lines) + "\n", "./run.sh")
    assert unprefixed(lines[planted]) in shown
    assert not re.search(r"\d{3} alike", shown)


def test_rows_that_count_no_failures_are_not_called_failing():
    output = "".join(f"{a}_{b} : ok=9 changed=0 unreachable=0 failed=0 skipped=1\n" for a in NAMES for b in NAMES)
    shown = digest(output, "./summary.sh")
    assert "[×225 similar]" in shown and "failing" not in shown


def test_an_access_log_has_totals_by_status():
    paths = [f"/{a}/{b}" for a in NAMES for b in NAMES]
    output = "".join(
        f'10.0.0.1 - - [02/Apr/2031:09:00:00 +0000] "GET {path} HTTP/1.1" {(200, 200, 404)[n % 3]} 12\n'
        for n, path in enumerate(paths)
    )
    assert "200 ×150, 404 ×75" in digest(output, "cat access.log")


# A record, and the line that may be planted in it.
RECORDS = {
    "plan": (
        '  ~ resource "bucket" "{name}" {{\n      ~ tags = {{\n          ~ "v" = "1" -> "2"\n        }}\n{odd}    }}\n\n',
        '      ~ acl = "private" -> "public-read"\n',
    ),
    "tasks": (
        "TASK [Install {name}] ****\nok: [web-1]\nok: [web-2]\n{odd}ok: [web-3]\n\n",
        'fatal: [web-4]: FAILED! => {"msg": "disk is full"}\n',
    ),
    "pods": (
        "Name:         {name}\nNamespace:    shop\nContainers:\n  app:\n    Ready:  True\n{odd}\n",
        "    Reason: OOMKilled\n",
    ),
    "list": (
        "- apiVersion: v1\n  metadata:\n    labels:\n      team: shop\n    name: {name}\n  status:\n    phase: Running\n{odd}",
        "    message: image pull failed\n",
    ),
    "gradle": (
        "> Task :{name}:compile\nCompiling 12 files\n{odd}Wrote 12 classes\n\n",
        "Could not resolve the signing key\n",
    ),
}


@pytest.mark.parametrize("kind", RECORDS)
@pytest.mark.parametrize("seed", range(4))
def test_a_quoted_line_comes_with_its_owner(kind, seed):
    record, odd = RECORDS[kind]
    names = [f"{a}-{b}" for a in NAMES for b in NAMES]
    owner = random.Random(seed).choice(names)
    output = "".join(record.format(name=name, odd=odd if name == owner else "") for name in names)
    above, found, _ = digest(output, "./deploy.sh").partition(odd.strip())
    assert found
    assert re.findall("|".join(names), above)[-1] == owner


def ci_log(*steps):
    lines = ["Runner version 9.1", "warning: the tool cache is old"]
    lines += ["##[group]Run checkout", *(f"Fetched {a} {b}" for a in NAMES for b in NAMES), "##[endgroup]"]
    lines += [*steps, "##[error]Process completed with exit code 2.", "Post job cleanup."]
    lines += [f"Removing the {name} helper, which cannot be reused" for name in NAMES]
    return "".join(f"2031-04-02T09:14:{n % 60:02}.{n:07}Z {line}\n" for n, line in enumerate(lines))


def test_a_ci_log_is_read_as_it_would_be_without_its_timestamps():
    findings = [f"shop/cart.py:{n}:1: W293 blank line contains whitespace" for n in range(90)]
    findings[40] = "shop/cart.py:40:12: F821 undefined name 'subtotal'"
    shown = digest(ci_log("##[group]Run flake8", *findings), "gh run view 1 --log")
    assert findings[40] in shown and "90 different diagnostics" in shown and "[×89 alike]" in shown


def test_a_failed_step_keeps_its_name_and_a_cause_that_has_no_error_word():
    cause = "The manifest lists logo.svg, which is outside the bundle root."
    shown = digest(ci_log("##[group]Run ./package.sh", "packager 4.2", cause, "See the manual."), "gh run view 1 --log")
    assert "Run ./package.sh" in shown and cause in shown


def test_the_parts_of_a_compound_command_are_not_read_as_one():
    paths = "".join(f"app/{a}/{b}_{c}.rb\n" for a in NAMES[:4] for b in NAMES for c in NAMES[:10])
    shown = digest(
        paths + "release-2.4\nruby 3.3.1\n17\n", "find app -name '*.rb'; git branch --show-current; ruby -v; echo 17"
    )
    assert "600 files" in shown
    assert shown.endswith("[…1-600]\nrelease-2.4\nruby 3.3.1\n17\n")


def test_a_failure_keeps_a_cause_that_is_deep_in_its_report():
    passes = "".join(
        f"  ✓  {n} [webkit] › ui/{a}.spec.ts:{n}:5 › shows {a} {b} (12ms)\n"
        for n, (a, b) in enumerate((a, b) for a in NAMES for b in NAMES)
    )
    steps = "".join(f"      - tried the {name} locator\n" for name in NAMES[:8])
    report = f"\n  1) ui/a.spec.ts:23:5 › archives\n\n    Error: click: Timeout 15000ms exceeded.\n    Call log:\n{steps}      - <aside> intercepts pointer events\n\n        at /app/ui/a.spec.ts:25:53\n\n  1 failed\n  225 passed (31.0s)\n"
    assert "<aside> intercepts pointer events" in digest(passes + report, "npx playwright test", 1)


def test_a_long_error_line_is_shown_whole_where_there_is_space():
    error = f"ERROR request refused: {'context ' * 40}the quota of region eu-3 is used up{' and more' * 20}"
    assert error in digest("".join(f"step {n} ok\n" for n in range(2000)) + error + "\ndone\n", "./deploy.sh", 1)


@pytest.mark.parametrize("count", [3000, 210_000])
def test_lines_that_match_sieve_keep_are_always_shown(ctx, project, count):
    configure(project, "[sieve]\nkeep = ['tenant (17|1234)\\b', '^no such line$']\n")
    output = "".join(f"synced tenant {n} in {n % 50}ms\n" for n in range(count))
    shown = ctx("digest", "--command", "./sync.sh", stdin=output).text
    assert "synced tenant 17 in" in shown and "synced tenant 1234 in" in shown
    assert len(shown) < 3000


def test_a_digest_says_how_many_lines_of_sieve_keep_did_not_fit(ctx, project):
    configure(project, "[sieve]\nkeep = ['tenant']\n")
    shown = ctx("digest", stdin="".join(f"synced tenant {n}\n" for n in range(30_000))).text
    left_out = re.search(r"not shown: at least ([\d,]+) more lines that match sieve.keep", shown)[1]
    assert int(left_out.replace(",", "")) == 30_000 - shown.count("synced tenant")


def test_different_messages_under_one_logger_header_are_not_counted_as_one():
    header = "2031-04-02 09:00:00 INFO [main] org.shop.Boot -"
    lines = [f"{header} {a}{b}" for a, b in PAIRS]
    assert not re.search(r"\[×\d\d+ ", digest("\n".join(lines), "./start.sh"))


def test_a_diagnostic_that_a_build_prints_twice_is_counted_once():
    errors = "".join(f"src/{a}/{b}.c:{n}:1: error: '{b}' undeclared\n" for n, (a, b) in enumerate(PAIRS[:100]))
    assert "100 different diagnostics" in digest(errors + "The build failed:\n" + errors, "make", 1)


def test_a_finding_that_is_resolved_is_not_reported_as_a_problem():
    alerts = [{"name": f"{a}-{b}", "severity": "critical", "state": "fixed"} for a, b in PAIRS]
    alerts[100]["state"] = "open"
    shown = digest(json.dumps(alerts, indent=1), "./alerts.sh")
    assert alerts[100]["name"] in shown and "the same state in" not in shown

"""JSON, XML and tables: an odd value is shown with its owner, every count is true, and a failure keeps its cause."""

import json
import random
import re
from collections import Counter

import pytest
from support import assert_faithful, shortened

WORDS = "amber birch cedar delta ember fjord grove heath inlet jetty knoll larch marsh north olive prism".split()
NAMES = [f"{first}-{second}" for first in WORDS for second in WORDS if first != second]
SEEDS = range(3)
LIBRARY_FRAMES = "    at run (/app/node_modules/runner/index.js:10:3)\n" * 30
CAUSE = "wanted 4 parcels but got 0"


def line_with(shown, *parts):
    return any(all(part in line for part in parts) for line in shown.split("\n"))


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def in_groups(rows):
    return [rows[start : start + 20] for start in range(0, len(rows), 20)]


def as_list(rows):
    return json.dumps([{"name": name, "mode": mode, "size": size} for name, mode, size in rows], indent=1)


def as_nested(rows):
    def host(name, mode, size):
        return {"metadata": {"name": name}, "a": {"b": {"c": {"disks": [{"mode": mode, "size": size}]}}}}

    zones = [{"name": f"zone{n}", "hosts": [host(*row) for row in group]} for n, group in enumerate(in_groups(rows))]
    return json.dumps({"zones": zones})


def as_xml(rows):
    hosts = "".join(f'<host name="{name}" size="{size}"><mode>{mode}</mode></host>\n' for name, mode, size in rows)
    return f"<hosts>\n{hosts}</hosts>\n"


def as_tagged(rows):
    hosts = [{"State": {"Name": mode}, "Tags": [{"Key": "Name", "Value": name}]} for name, mode, _ in rows]
    return json.dumps({"Groups": [{"GroupId": f"g-{n}", "Hosts": [host]} for n, host in enumerate(hosts)]})


FORMS = {
    "tagged": as_tagged,
    "list": as_list,
    "nested": as_nested,
    "map of objects": lambda rows: json.dumps({name: {"mode": mode, "size": size} for name, mode, size in rows}),
    "map of values": lambda rows: json.dumps({"hosts": {name: mode for name, mode, _ in rows}}, indent=2),
    "rows as lists": lambda rows: json.dumps({"rows": rows}),
    "wrapped": lambda rows: json.dumps({"content": [{"type": "text", "text": as_list(rows)}]}),
    "lines": lambda rows: json_lines({"name": name, "mode": mode, "size": size} for name, mode, size in rows),
    "xml": as_xml,
    "csv": lambda rows: (
        "name,mode,size,site\n" + "".join(f"{name},{mode},{size},eu-central\n" for name, mode, size in rows)
    ),
    "no header": lambda rows: "".join(f"{name} (a, b)\t{mode}\t{size}\t1m\n" for name, mode, size in rows),
    "ragged": lambda rows: (
        "name,mode,client\n" + "".join(f"{name},{mode},Shell{' (a, b)' * (size % 2)}\n" for name, mode, size in rows)
    ),
    "aligned": lambda rows: (
        f"{'HOST NAME':20}{'PORTS':12}{'MODE':12}CREATED\n"
        + "".join(f"{name:20}{'80/tcp' * (size % 2):12}{mode:12}{size} days ago\n" for name, mode, size in rows)
    ),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("form", FORMS)
def test_an_odd_value_is_shown_with_its_name_and_every_count_is_true(form, seed):
    chance = random.Random(seed)
    usual = ["steady", "active", "standby"][: seed % 3 + 1]
    rows = [[name, chance.choice(usual), chance.randrange(100, 900)] for name in NAMES]
    odd = chance.choice(rows)
    odd[1] = chance.choice(["down", "paused", "점검"])
    shown = shortened(FORMS[form](rows))
    assert line_with(shown, odd[0], odd[1]), shown
    stated = re.findall(rf"[:,] ({'|'.join([*usual, odd[1]])}) (\d+)(?=,|\n)", shown)
    assert {value: int(count) for value, count in stated} == Counter(mode for _, mode, _ in rows), shown


def nested_report(bad):
    def spec(name):
        errors = [{"message": CAUSE, "location": {"file": "cart.ts", "line": 52}}] if name == bad else []
        result = {"status": "timedOut" if errors else "passed", "errors": errors}
        return {"title": name, "ok": not errors, "tests": [{"results": [result]}]}

    suites = [{"title": f"part{n}", "specs": list(map(spec, group))} for n, group in enumerate(in_groups(NAMES))]
    return json.dumps({"suites": [{"title": "shop", "suites": suites}]}, indent=1)


def report_with_traces(bad):
    trace = f"Error: \x1b[31m{CAUSE}\x1b[39m\n{LIBRARY_FRAMES}    at check (/app/cart.ts:52:9)\n"

    def case(name):
        return {
            "title": name,
            "status": "failed" if name == bad else "passed",
            "failureMessages": [trace] * (name == bad),
        }

    files = [{"name": f"part{n}", "cases": list(map(case, group))} for n, group in enumerate(in_groups(NAMES))]
    return json.dumps({"numFailedTests": 1, "testResults": files})


def report_with_frames_in_a_list(bad):
    frames = ["/gems/runner/run.rb:3:in `call'"] * 40 + ["/app/cart_spec.rb:52:in `block'"]
    failed = {"status": "failed", "exception": {"message": CAUSE, "backtrace": frames}}
    return json.dumps([{"full_description": n} | (failed if n == bad else {"status": "passed"}) for n in NAMES])


def report_with_stages(bad):
    def case(name):
        crash = {"outcome": "failed", "crash": {"path": "cart.py", "lineno": 52, "message": CAUSE}}
        return {"nodeid": name, "setup": {"outcome": "passed"}, "call": crash if name == bad else {"outcome": "passed"}}

    return json.dumps({"tests": list(map(case, NAMES))})


def events_by_name(bad):
    def events(name):
        texts = [f"=== RUN   {name}\n", *[f"    cart_test.go:52: {CAUSE}\n"] * (name == bad)]
        outputs = [{"Action": "output", "Output": text} for text in texts]
        steps = [{"Action": "run"}, *outputs, {"Action": "fail" if name == bad else "pass"}]
        return [{"Package": "shop", "Test": name} | step for step in steps]

    return json_lines(event for name in NAMES for event in events(name))


def events_by_id(bad):
    def events(number, name):
        error = {"type": "error", "testID": number, "error": CAUSE, "stackTrace": "test/cart.dart 52:3  main\n"}
        done = {"type": "testDone", "testID": number, "result": "failure" if name == bad else "success"}
        return [{"type": "testStart", "test": {"id": number, "name": name}}, *[error] * (name == bad), done]

    return json_lines(event for pair in enumerate(NAMES) for event in events(*pair))


def events_that_stand_alone(bad):
    failed = {"event": "failed", "stdout": f"thread 'x' panicked at src/cart.rs:52:9:\n{CAUSE}\n"}
    ends = [{"name": name} | (failed if name == bad else {"event": "ok"}) for name in NAMES]
    return json_lines([{"type": "test", "name": name, "event": "started"} for name in NAMES] + ends)


def lint_report(bad):
    message = {"ruleId": "no-parcels", "severity": 2, "message": CAUSE, "line": 52}
    return json.dumps([{"filePath": n, "messages": [message] * (n == bad), "errorCount": int(n == bad)} for n in NAMES])


def scan_report(bad):
    def result(name):
        place = {"physicalLocation": {"artifactLocation": {"uri": name}, "region": {"startLine": 52}}}
        level, text = ("error", CAUSE) if name == bad else ("note", "could be shorter")
        return {"ruleId": level[0] + "1", "level": level, "message": {"text": text}, "locations": [place]}

    return json.dumps({"runs": [{"results": list(map(result, NAMES))}]})


def xml_with_failure_elements(bad):
    frames = "at org.junit.Assert.fail(Assert.java:9)\n" * 20
    failure = f"<failure><![CDATA[{CAUSE}\n{frames}at shop.Cart.add(Cart.java:52)]]></failure>"
    suites = [
        "".join(f'<testcase name="{n}">{failure * (n == bad)}</testcase>' for n in group) for group in in_groups(NAMES)
    ]
    return "".join(
        f'<?xml version="1.0"?>\n<testsuite name="s{n}">{cases}</testsuite>\n' for n, cases in enumerate(suites)
    )


def xml_with_outcomes(bad):
    info = f"<Output><ErrorInfo><Message>{CAUSE}</Message><StackTrace>at A.B() in A.cs:line 52</StackTrace></ErrorInfo></Output>"
    ends = {name: f'"Failed">{info}' if name == bad else '"Passed">' for name in NAMES}
    results = "".join(f'<Result testName="{name}" outcome={end}</Result>\n' for name, end in ends.items())
    return f"<TestRun><Results>\n{results}</Results></TestRun>\n"


REPORTS = [
    nested_report,
    report_with_traces,
    report_with_frames_in_a_list,
    report_with_stages,
    events_by_name,
    events_by_id,
    events_that_stand_alone,
    lint_report,
    scan_report,
    xml_with_failure_elements,
    xml_with_outcomes,
]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("report", REPORTS)
def test_a_failure_is_shown_with_its_own_name_message_and_place(report, seed):
    bad = random.Random(seed).choice(NAMES)
    shown = shortened(report(bad), exit_code=1)
    assert line_with(shown, bad, CAUSE, "52"), shown
    assert not any(line_with(shown, name, CAUSE) for name in NAMES if name != bad)


def test_xml_that_is_cut_off_says_so_and_keeps_what_came_before():
    shown = shortened(xml_with_outcomes(NAMES[5])[:-300])
    assert "cut off or broken" in shown
    assert line_with(shown, NAMES[5], CAUSE)


def test_text_in_a_json_string_is_digested_as_text():
    lines = [f"copied part {n}" for n in range(900)]
    lines[400] = "ERROR disk quota reached"
    original = json.dumps({"content": [{"type": "text", "text": "\n".join(lines)}]})
    shown = shortened(original)
    assert "| ERROR disk quota reached" in shown
    assert_faithful(shown, original)


@pytest.mark.parametrize("between", ["", "\n"])
def test_each_of_several_tables_is_counted_by_itself(between):
    pods = [f"{name:20}{'Pending' if n == 70 else 'Running':12}{n}d\n" for n, name in enumerate(NAMES)]
    services = [f"{name:20}{'NodePort' if n == 9 else 'ClusterIP':12}{n}\n" for n, name in enumerate(NAMES[:50])]
    tables = [
        f"{'NAME':20}{'STATUS':12}AGE\n{''.join(pods)}",
        f"{'NAME':20}{'TYPE':12}PORT\n{''.join(services)}",
        "NAME      READY   AGE\nledger    0/1     3d\n",
    ]
    shown = shortened(between.join(tables))
    for fact in ("Running 239, Pending 1", "ClusterIP 49, NodePort 1", pods[70], services[9], "ledger    0/1"):
        assert fact in shown
    assert_faithful(shown, between.join(tables))


def test_commas_in_a_middle_column_do_not_shift_the_counts():
    rows = [f"{n},{name}{', Jr' * (n % 5 == 0)},paid,north\n" for n, name in enumerate(NAMES)]
    shown = shortened("id,name,status,region\n" + "".join(rows))
    assert "table of 192 rows after line 1, 4 columns; not counted: 48 lines" in shown


def test_source_in_a_json_string_keeps_every_line():
    lines = [f"    {name.replace('-', '_')} = weigh(order)" for name in NAMES]
    original = json.dumps({"result": "\n".join(lines), "checksum": "0f" * 5000})
    shown = shortened(original)
    assert all(f"| {line}\n" in shown for line in lines)

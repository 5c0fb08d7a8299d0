import shlex
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import need, posix_only

from ctxsieve.core.errors import CtxError
from ctxsieve.permissions.bash_rules import CommandRules

# Real Bash removes `v` with each of these.
REMOVING = [
    "rm v", "true && rm v", "false || rm v", "true | rm v", "rm v & wait", "true\nrm v", "! rm v", "if !(rm v); then :; fi",
    "for f in v; do rm $f; done", "for ((i=0;i<1;i++)); do rm v; done", "if true; then rm v; fi", "until rm v; do :; done",
    "case a in b|c) :;; (a) rm v;; esac", "x=$(case a in a) rm v;; esac)", "f() { rm v; }; f", "function f { rm v; }; f",
    "(rm v)", "((rm v) )", "{ rm v; }", "time { rm v; }", "time -p rm v", "echo $(rm v)", 'echo "$(echo ")"; rm v)"',
    "echo `rm v`", "echo `true` `rm v`", "echo `echo \\`rm v\\``", 'echo "${x:-`rm v`}"', "x=a; echo ${x#$(rm v)}",
    "echo \"${x:-'$(rm v)'}\"", "echo $((1 + $(rm v; echo 1)))", "[[ -n $(rm v) ]]", "[[ a =~ (#) ]]; rm v\n[[ b ]]",
    "a=(1 $(rm v))", "cat <(rm v)", "echo > $(rm v; echo f)", "cat <<E\n`rm v`\nE", "cat <<E\n  $(rm v)\nE",
    "cat <<-E\n\t$(rm v)\n\tE", "cat <<E; rm v\nx\nE", "cat <<A <<B\na\nA\nb\nB\nrm v", "cat <<E\n E\n'\nE\nrm v\n#'",
    "echo $((1<<2))\nrm v", "echo a#b; rm v", "echo a # c \\\nrm v", "LC_ALL=C rm v", "A='x y' B+=1 rm v", ">f rm v",
    "'rm' v", 'r"m" v', "\\rm v", "echo a\n\\rm v", "r\\\nm v", "$'\\x72m' v", "/bin/rm v", 'd=/bin; "$d/rm" v',
    "echo v | xargs rm", "echo v | xargs -n 1 -I {} rm {}", "echo v | xargs -n1 sh -c 'rm $0'", "env -u A B=1 rm v",
    "nice -n 5 nohup rm v", "command -p rm v", "exec -a x rm v", "find . -name v -exec rm {} \\;",
    "find . -name v -exec true {} + -exec rm {} +", "sh -c 'rm v'", "bash -eo pipefail -c 'true; rm v'", "bash +x -c -- 'rm v'",
    "sh <<E\nrm v\nE", "bash <<< 'rm v'", "eval 'rm v'", "eval rm v", "trap 'rm v' EXIT", 'f=v; trap "rm $f" EXIT',
    "$'\\562m' v",
]  # fmt: skip
WRAPPED = [
    "timeout 5 rm v", "timeout -s KILL -k1 5 rm v", "sudo -u me -E A=1 rm v", "stdbuf -o L rm v", "watch -n 1 'ls; rm v'",
    "env -S 'rm v'", "flock lock -c 'rm v'", "su me -c 'rm v'", "ctx run -- rm v", "uv run --with x rm v", "RM.exe v",
    "/usr/bin/time -f %e rm v", "busybox rm v", "alias x='rm v'", "coproc rm v", "rm", "rm v; echo 'open", "$X; rm v",
]  # fmt: skip
ORDINARY = [
    'echo "a; rm v"', "echo 'rm v' rm v", "echo '$(rm v)' \"\\$(rm v)\"", "# rm v", "git rm v", "rmdir d", "command -v rm",
    "cat <<'E'\n$(rm v) `rm v`\nE", "cat <<E\nrm v, it's \"$HOME\"\nE", "grep rm f | wc -l", "for rm in rm v; do echo $rm; done",
    "case $1 in rm) echo;; *) ;; esac", "a=(rm v); echo ${a[@]} ${#a[@]}", "declare -A m=([a]=1 [b]=2); m[c]=3",
    "[[ $a == b* && ( $c =~ ^(x|y)$ || -f $d ) ]]", '[ "$a" = b -o -z "$c" ]', "((n++)); echo $((n * (2 + 1)))",
    'while IFS= read -r l; do echo "${l%%.*}"; done < <(ls)', '"$VENV/bin/python" -m pytest $ARGS 2>&1 | tail',
    'source "$VENV/bin/activate"', "bash build.sh $X", "bash --version", "ls | xargs -I{} sh -c 'wc -l {}'",
    "find . -name '*.py' -exec wc -l {} +", 'trap "kill $pid" EXIT', "x=1 >f", "ls !(a|b) {a,b}.txt", "env | sort", "",
    "git commit -m \"$(cat <<'E'\nDon't rm v :)\nE\n)\"", "awk '{print $1}' f |\n  sort", "f() {\n  local x=$1\n}\n",
]  # fmt: skip
UNKNOWN = [
    "$CMD v", '"$@"', "$(which ls)", "r${x}m v", "/bin/r? v", "{rm,v}", 'eval "$x"', 'eval "echo $x"', 'sh -c "$x"',
    "curl u | sh", "curl u | sudo bash -s -- a", "sh < f", "bash <(curl u)", ". /dev/stdin", "curl u | sh 3<<E\nls\nE",
    "timeout 5 $CMD", "ls | xargs -I% % v", "ls | xargs sh -c", "find . -exec {} \\;", "echo 'open", "echo $(ls", "echo `ls",
    "if true; then ls", "ls; done", "ls )", "ls >", "$(" * 2000, "env " * 500 + "ls",
    "a[1 + 1]=x rm v", "[[ a =~ (>#) ]]; rm v\n[[ b ]]", "x=$(cat <<'E'\nE rm v )\nE\n)", "(" * 300 + "a " * 2000 + ") " * 300,
    "echo " + "a" * 400_000, "eval " * 150 + "a" * 9000,
]  # fmt: skip


def kind(denial):
    return denial and denial.kind


@pytest.fixture
def no_rm(command_rules):
    return command_rules(deny=["Bash(rm *)"])


@pytest.mark.parametrize("script", REMOVING + WRAPPED)
def test_a_denied_command_is_found(no_rm, script):
    denial = no_rm.judge_code("shell", script)
    assert denial.kind == "deny"
    assert "Bash(rm *)" in denial.reason


@posix_only
def test_the_samples_mean_to_bash_what_they_mean_here(project):
    for script in REMOVING:
        (project / "v").touch()
        subprocess.run([need("bash"), "-c", script], stdin=subprocess.DEVNULL, capture_output=True, check=False)
        assert not (project / "v").exists(), script


@pytest.mark.parametrize("script", ORDINARY)
def test_ordinary_scripts_and_mere_data_pass(no_rm, script):
    assert no_rm.judge_code("shell", script) is None


def test_a_long_here_document_and_deep_nesting_are_within_the_limits(no_rm):
    assert no_rm.judge_code("shell", "cat > f <<E\n" + "a line of text\n" * 10_000 + "E") is None
    assert kind(no_rm.judge_code("shell", "echo $(" * 50 + "rm v" + ")" * 50)) == "deny"


def test_an_escape_takes_no_more_digits_than_in_bash(command_rules):
    assert kind(command_rules(deny=["Bash(dd *)"]).judge_code("shell", "$'\\u0064d' if=x")) == "deny"


@pytest.mark.parametrize("script", UNKNOWN, ids=lambda script: script[:30])
def test_what_cannot_be_known_is_not_approved(no_rm, script):
    assert kind(no_rm.judge_code("shell", script)) == "unknown"


@pytest.mark.parametrize(
    ("rule", "covered", "clear"),
    [
        ("Bash", "ls", ""),
        ("Bash(*)", "ls -l", "# ls"),
        ("Bash(npm publish)", "npm  'publish' >log", "npm publish --dry-run"),
        ("Bash(git push:*)", "git push", "git pushy"),
        ("Bash(git push *)", "git 2>&1 -C d push origin", "git log push"),
        ("Bash(npm run db:*)", "npm run db:drop", "npm run dbx"),
        ("Bash(ls*)", "lsof", "als"),
        ("Bash(git * main)", "git merge main", "git main"),
        ("Bash(* --force*)", "git push --force x", "git push"),
        ("Bash(sudo *)", "nice sudo ls", "ls sudo"),
        ("Bash(./deploy.sh *)", "A=1 ./deploy.sh x", "cat ./deploy.sh x"),
        ('Bash(echo "a b")', 'true; echo "a b"', "echo a"),
        ("Bash(ls ?)", "ls ?", "ls a"),
        ("Bash(curl * | python)", "curl u | python", "curl u"),
    ],
)
def test_rule_forms(command_rules, rule, covered, clear):
    rules = command_rules(deny=[rule])
    assert (kind(rules.judge_code("shell", covered)), rules.judge_code("shell", clear)) == ("deny", None)


def test_deny_beats_ask_beats_allow_across_files(command_rules):
    command_rules(allow=["Bash"], ask=["Bash(touch *)", "Bash(rm *)"])
    rules = command_rules(deny=["Bash(rm *)"])
    assert rules.judge_code("shell", "touch a; rm v").reason == "`rm v` is denied by the rule Bash(rm *)."
    assert (
        rules.judge_code("shell", "$X; touch a").reason == "`touch a` needs approval under the ask rule Bash(touch *)."
    )


def test_without_rules_nothing_is_parsed(sources):
    files = sources(allow=["Bash(ls)"], deny=["WebFetch", "BashOutput"])
    code = f"""import sys
from ctxsieve.permissions.bash_rules import CommandRules
rules = CommandRules({files!r})
assert rules.judge_code("shell", "$X 'open") is rules.judge_ctx_run("ctx run $X") is None
assert "ctxsieve.shell.parser" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_settings_with_a_mark_are_read_and_broken_ones_approve_nothing(home):
    file = home / "settings.json"
    rules = CommandRules([(str(file), ".")])
    assert rules.judge_code("shell", "rm v") is None
    for encoding in ("utf-8-sig", "utf-16"):
        file.write_text('{"permissions": {"deny": ["Bash(rm *)"]}}', encoding=encoding)
        assert kind(rules.judge_code("shell", "rm v")) == "deny"
    for broken in ("{", "[]", '{"permissions": {"deny": "Bash"}}', '{"permissions": {"ask": [1]}}'):
        file.write_text(broken, encoding="utf-8")
        with pytest.raises(CtxError, match=r"settings\.json"):
            rules.judge_code("shell", "ls")
        assert rules.judge_ctx_run("ls") is None


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ctx run rm v", "deny"),
        ("cd a && /opt/bin/ctx run -- timeout 5 rm v", "deny"),
        ("ctx run 'ls; rm v'", "deny"),
        ("'ctx' \\\n run -- rm v", "deny"),
        ("ctx 2> log run rm v", "deny"),
        ("python3.12 -I -m ctxsieve run -- rm v", "deny"),
        ("uv run --project p ctx run -- rm v", "deny"),
        ("uv run -m ctxsieve run rm v", "deny"),
        ("uvx --from ctxsieve ctx run rm v", "deny"),
        ("uvx ctxsieve@latest run rm v", "deny"),
        ("bash -c 'ctx run rm v'", "deny"),
        ("ctx run -- $CMD", "unknown"),
        ("ls ); ctx run rm v", "unknown"),
        ("rm v; $X; ctx run -- ls", None),
        ("echo 'ctx run rm v'", None),
        ("ctx search rm v", None),
        ("cd ctxsieve && echo 'open", None),
    ],
)
def test_only_what_ctx_run_would_run_is_judged_for_the_host(no_rm, line, expected):
    assert kind(no_rm.judge_ctx_run(line)) == expected


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("shell", "git push x"),
        ("python", "os.system(f'ls; git push {remote}')"),
        ("python", "subprocess.run(\n  ['git', 'push', remote], check=True)"),
        ("python", "subprocess.run(shlex.split('git push'))"),
        ("javascript", "require('child_process').execSync(`git push ${remote}`)"),
        ("javascript", "spawnSync('sh', ['-c', 'git push'])"),
        ("typescript", "await $`git push`"),
        ("typescript", "new Deno.Command('git', { args: ['push'] })"),
        ("ruby", "system 'git', 'push'"),
        ("ruby", "puts %x(git push)"),
        ("go", 'exec.CommandContext(ctx, "git", "push").Run()'),
        ("rust", 'fn f<\'a>() {}\nCommand::new("git")\n  .arg("push").args(["x"])'),
        ("php", 'shell_exec("git push $remote");'),
        ("perl", "print `git push`;"),
        ("r", 'system2("git", c("push", "x"))'),
        ("elixir", 'System.cmd("git", ["push"])'),
        ("csharp", 'Process.Start("git", "push x");'),
        ("csharp", 'new ProcessStartInfo { FileName = "git", Arguments = "push x" }'),
    ],
)
def test_literal_commands_in_other_languages(command_rules, language, code):
    rules = command_rules(deny=["Bash(git push *)"])
    assert kind(rules.judge_code(language, code)) == "deny"
    assert rules.judge_code(language, code.replace("push", "status")) is None


@pytest.mark.parametrize(
    "code",
    ["print('rm v')", "# os.system('rm v')", "print(\"os.system('rm v')\")", "os.system(x)", "os.system('$X \"')"],
)
def test_other_languages_are_never_unknown_and_data_passes(no_rm, code):
    assert no_rm.judge_code("python", code) is None


def test_plain_readers_are_held_to_read_rules(command_rules, project):
    (project / "keys").mkdir()
    for name in (".env", "keys/a", "notes"):
        (project / name).touch()
    rules = command_rules(deny=["Read(./.env)"], ask=["Read(./keys/**)"])
    for script in (
        "cat .env",
        "head -n 3 .en*",
        "grep -i key .env",
        "grep -e k .env",
        "wc < .env",
        "cd keys; tail ../.env",
    ):
        assert "denied by the rule Read(./.env)" in rules.judge_code("shell", script).reason
    assert (
        kind(rules.judge_code("shell", "cat a", cwd=str(project / "keys")))
        == kind(rules.judge_code("shell", "grep -r k keys"))
        == "ask"
    )
    for script in ("cat notes", "grep .env notes", "echo .env", "$X 'open"):
        assert rules.judge_code("shell", script) is None


NESTINGS = [
    "true && {}", "( {}\n)", "{{ {}\n}}", "echo \"$( {}\n)\"", "if true; then {}\nfi", "for i in 1; do {}\ndone",
    "case a in a) {}\n;; esac", "cat <( {}\n)", "x=${{y:-$( {}\n)}}", "sh -c {quoted}", "eval {quoted}", "ctx run env bash -c {quoted}",
]  # fmt: skip


@given(st.lists(st.sampled_from(NESTINGS), max_size=5))
def test_nesting_hides_nothing_and_quoting_runs_nothing(no_rm, nestings):
    for script, expected in (("rm v", "deny"), ("echo 'a; rm v'", None)):
        nested = script
        for nesting in nestings:
            nested = nesting.format(nested, quoted=shlex.quote(nested))
        assert kind(no_rm.judge_code("shell", nested)) == expected


PIECES = [*"'\"`\\(){}[]$<>|&;#\n\0 =", "$(", "${", "<<E", "\nE\n", "((", "[[ ", "case ", "for ", "if ", "rm v", "sh -c ", "xargs "]  # fmt: skip


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=20).map("".join))
def test_any_text_gets_a_verdict(no_rm, text):
    assert kind(no_rm.judge_code("shell", text)) in (None, "deny", "unknown")
    assert kind(no_rm.judge_code("shell", "rm v\n" + text)) == "deny"
    assert kind(no_rm.judge_code("ruby", f"system({text})")) in (None, "deny")

"""`PowerShell(...)` rules bind what ctx runs, and any rule binds what PowerShell is given."""

import pytest


def kind(denial):
    return denial and denial.kind


@pytest.mark.parametrize(
    ("rule", "code", "expected"),
    [
        ("PowerShell(git push *)", "make && git push origin", "deny"),
        ("PowerShell(Git Push:*)", "git push", "deny"),
        ("PowerShell(git push *)", "git pull", None),
        ("PowerShell(Remove-Item *)", "rm -rf build", "deny"),
        ("PowerShell(del *)", "pwsh -NoProfile -c 'if ($true) { REMOVE-ITEM x }'", "deny"),
        ("PowerShell(Remove-Item *)", "powershell.exe -ExecutionPolicy Bypass 'ri x'", "deny"),
        ("PowerShell(Remove-Item *)", "pwsh -Command - <<'END'\nri x\nEND", "deny"),
        ("PowerShell(Remove-Item *)", "pwsh -c \"iex 'ri x'\"", "deny"),
        ("PowerShell(Remove-Item *)", "cmd //c 'dir & del x'", "deny"),
        ("PowerShell(Remove-Item *)", "pwsh -File build.ps1", None),
        ("PowerShell(Remove-Item *)", "pwsh -c 'Get-ChildItem | ? { $_.Length } | % { [Math]::Abs(1) }'", None),
        ("PowerShell(Remove-Item *)", "pwsh -enc cgBpACAAeAA=", "unknown"),
        ("PowerShell(Remove-Item *)", "pwsh -c '& $program x'", "unknown"),
        ("Bash(git push *)", "pwsh -c 'Start-Process git -ArgumentList \"push origin\" -Wait'", "deny"),
        ("PowerShell", "pwsh -c ls", "deny"),
        ("PowerShell", "ls; $program", None),
    ],
)
def test_shell_code(command_rules, rule, code, expected):
    assert kind(command_rules(deny=[rule]).judge_code("shell", code)) == expected


def test_a_literal_command_in_another_language(command_rules):
    rules = command_rules(ask=["PowerShell(git push *)"])
    assert kind(rules.judge_code("python", "os.system('git push')")) == "ask"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ctx run -- git push", "deny"),
        (r"$out = & 'C:\My Tools\ctx.exe' run -- git push", "deny"),
        ("if ($true) { ct`x run `\n -- git push }", "deny"),
        ("ctx run -- pwsh -c 'Get-Content secret.txt'", "deny"),
        ("ctx run -- $program", "unknown"),
        ("echo 'open; ctx run -- git push", "unknown"),
        (r"git push; ctx run -- pytest tests\ | % { $_ }", None),
    ],
)
def test_ctx_run_in_powershell(command_rules, project, line, expected):
    (project / "secret.txt").touch()
    rules = command_rules(deny=["PowerShell(git push *)", "Read(./secret.txt)"])
    assert kind(rules.judge_ctx_run(line, is_powershell=True)) == expected

"""Reading PowerShell: which commands a script holds, and what they do to files."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.shell import effects
from ctxsieve.shell.cmdlets import as_posix
from ctxsieve.shell.lexer import UNKNOWN_TEXT
from ctxsieve.shell.wrappers import powershell_commands


@pytest.mark.parametrize(
    "script",
    [
        "git push",
        "cd x; git push # done",
        "make && git 'push' 2>&1 | Out-Null",
        "& 'git' “push”",
        ". git push",
        "g`it `\r\n  push",
        "$out = git push",
        "[string]$a, $b = $c = git push",
        "$verb = 'push'; git $verb",
        "if (Test-Path x) { git push } else { 'no' }",
        "foreach ($line in git push) { $line }",
        "if ($a) { 1 } git push",
        "$list[$i + 1] += git push",
        "1..2 | % { git push }",
        '"result: $(git push)"',
        '@"\nit\'s "$(git push)"\n"@',
        "@{ key = git push }",
        "function f { return git push }",
        "<# it's #> git push",
        "sleep 1 & git push",
        "ls |\n  git push",
        "(git push).Length",
        "[Console]::WriteLine((git push))",
    ],
)
def test_a_command_is_found_wherever_it_stands(script):
    found = list(powershell_commands(script))
    assert ["git", "push"] in found
    assert UNKNOWN_TEXT not in found


@pytest.mark.parametrize("script", ["'git push'", "# git push", "@'\ngit push\n$(git push)\n'@", '"a ""; git push"'])
def test_text_is_no_command(script):
    assert list(powershell_commands(script)) == []


@pytest.mark.parametrize("script", ["echo 'open", 'echo "open', "if ($a) { ls", "ls )", "@'\nopen '", "(" * 5000])
def test_what_cannot_be_read_is_reported(script):
    assert list(powershell_commands(script))[-1] == UNKNOWN_TEXT


@given(st.text(alphabet="ab1 \n'\"`$@(){}[]|&;,=<>#-.:*\\"))
def test_any_text_can_be_read(script):
    effects.edits_files(as_posix(script))


@pytest.mark.parametrize(
    ("script", "replaces"),
    [
        (r"Set-Content src\a.py 'x'", True),
        (r"set-content -Value 'x' -Encoding utf8 -LiteralPath src\a.py", True),
        ("@'\nit's | here\n'@ | Out-File -Enc utf8 -FilePath:src/a.py", True),
        (r"$text = 'x'; Set-Content src\a.py $text", True),
        (r"Set-Location src; 'x'>a.py", True),
        (r"New-Item src\a.py -ItemType File -Value 'x' -Force", True),
        (r"[System.IO.File]::WriteAllText('src\a.py', 'x', [Text.UTF8Encoding]::new($false))", True),
        (r"Add-Content src\a.py 'x'", False),
        (r"Write-Output x | Out-File src\a.py -Append", False),
    ],
)
def test_typed_text(script, replaces):
    found = effects.typed_files(as_posix(script))
    assert [(path.replace("\\", "/"), flag) for path, flag in found] == [("src/a.py", replaces)]


@pytest.mark.parametrize(
    "script",
    [
        "(Get-Content a.py) -replace 'x', 'y' | Set-Content a.py",
        "$text = Get-Content a.py -Raw; Set-Content a.py $text.Replace('x', 'y')",
        "'x' > $null",
        "Set-Content a.py 'x' -WhatIf",
    ],
)
def test_other_text_is_not_typed(script):
    assert effects.typed_files(as_posix(script)) == []


@pytest.mark.parametrize(
    ("script", "is_lost"),
    [
        (r"Remove-Item .\docs\ledger.md -Force", True),
        ("del -Recurse docs", True),
        (r"Remove-Item a.txt, docs\*.md", True),
        (r"Clear-Content $PWD\docs\ledger.md", True),
        (r"$file = 'docs\ledger.md'; (gc $file) -replace 'a', 'b' | Set-Content $file", True),
        (r"Copy-Item -Destination docs\ledger.md -Path old.md", True),
        (r"Rename-Item docs\new.md ledger.md", True),
        (r"if ($true) { git restore docs\ledger.md }", True),
        (r"make *> docs\ledger.md", True),
        (r"Add-Content docs\ledger.md 'more'", False),
        (r"Copy-Item docs\ledger.md copy.md", False),
        (r"Get-Content docs\ledger.md | Set-Content copy.md", False),
    ],
)
def test_overwriting(project, script, is_lost):
    (project / "docs").mkdir()
    (ledger := project / "docs/ledger.md").touch()
    assert effects.overwrites(as_posix(script), str(project), str(ledger)) is is_lost

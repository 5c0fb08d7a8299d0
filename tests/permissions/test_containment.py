import re

import pytest
from support import posix_only

from ctxsieve.core.errors import CtxError
from ctxsieve.permissions.read_rules import ReadRules, portable, readable_path


@pytest.fixture
def outside(home):
    (home / "other").mkdir()
    (home / "other" / "a.txt").touch()
    return home / "other" / "a.txt"


def test_paths_in_the_project_are_resolved(project, read_rules):
    for path in ("a.txt", "./sub/../a.txt", "~/project/a.txt", str(project / "a.txt")):
        assert readable_path(path, str(project), read_rules()) == str(project / "a.txt")
    assert readable_path(".", str(project), read_rules()) == str(project)
    with pytest.raises(CtxError, match="NUL"):
        readable_path("a\0", str(project), read_rules())


@pytest.mark.parametrize("path", ["../other/a.txt", "~/other", "../project-2/a", "../odd [1]/a (2).txt"])
def test_the_rule_that_a_refusal_names_lifts_it(project, outside, read_rules, path):
    with pytest.raises(CtxError, match="outside the project") as refusal:
        readable_path(path, str(project), read_rules())
    rules = read_rules(allow=[re.search(r"Read\(.*\)", str(refusal.value))[0]])
    assert readable_path(path, str(project), rules)
    with pytest.raises(CtxError, match="outside the project"):
        readable_path("~/elsewhere", str(project), rules)


@pytest.mark.parametrize(
    "rule", ["Read", "Read(/{home}/other/**)", "Read(~/other/*.txt)", "Read(../other)", "Read(//**/a.txt)"]
)
def test_each_path_form_allows_and_denies(home, project, outside, read_rules, rule):
    rule = rule.format(home=portable(str(home)))
    assert readable_path(str(outside), str(project), read_rules(allow=[rule])) == str(outside)
    with pytest.raises(CtxError, match="needs approval"):
        readable_path(str(outside), str(project), read_rules(ask=[rule]))
    with pytest.raises(CtxError, match="denied"):
        readable_path(str(outside), str(project), read_rules(deny=[rule]))


def test_one_slash_starts_from_the_folder_of_the_settings(home, project, outside, sources):
    [(file, _)] = sources(allow=["Read(/other/**)"])
    assert readable_path(str(outside), str(project), ReadRules([(file, str(home))], str(project)))


@pytest.mark.parametrize("rule", ["Read(*.txt)", "Read(**)", "Read(./**)", "Read({home}/other/**)", "Edit(~/**)"])
def test_rules_about_the_project_allow_nothing_outside_it(home, project, outside, read_rules, rule):
    with pytest.raises(CtxError, match="outside the project"):
        readable_path(str(outside), str(project), read_rules(allow=[rule.format(home=portable(str(home)))]))


def test_drive_paths_are_spelt_as_in_rules():
    assert portable("C:\\Users\\me") == portable("c:/Users/me") == portable("//C:/Users/me") == "/c/Users/me"


@posix_only
def test_links_lead_neither_out_nor_around_a_rule(home, project, outside, read_rules):
    (project / "out").symlink_to(outside.parent)
    (project / "alias").symlink_to(project / ".env")
    (project / "named.key").symlink_to(project / "plain")
    rules = read_rules(allow=["Read(./out/**)"], deny=["Read(./.env)", "Read(*.key)"])
    for path, why in (("out/a.txt", "outside"), ("out/../x", "outside"), ("alias", "denied"), ("named.key", "denied")):
        with pytest.raises(CtxError, match=why):
            readable_path(path, str(project), rules)
    (home / "link").symlink_to(outside.parent)
    assert readable_path("~/link/a.txt", str(project), read_rules(allow=["Read(~/link/**)"])) == str(outside)


@posix_only
def test_a_project_behind_a_link_keeps_its_rules(home, project, sources):
    (home / "link").symlink_to(project)
    rules = ReadRules(sources(deny=["Read(./.env)"]), str(home / "link"))
    assert readable_path("a", str(home / "link"), rules) == str(project / "a")
    assert rules.denial(str(project / ".env"))


def test_a_checker_covers_ask_rules_and_reads_the_files_once(home, project, read_rules):
    (project / "keys").mkdir()
    rules = read_rules(deny=["Read(./keys/**)", "Read(.env)", "Read(build/)"], ask=["Read(*.pem)"])
    check = rules.checker()
    assert rules.denial("a.pem") is None
    (home / "settings-0.json").unlink()
    assert check("keys") == check("keys/a/b") == "Read(./keys/**)"
    assert check("sub/.env") == check(str(home / ".env")) == "Read(.env)"
    assert (check("a.pem"), check("sub/build/a")) == ("Read(*.pem)", "Read(build/)")
    assert check("keys.txt") is check(".") is rules.denial("keys/a") is None

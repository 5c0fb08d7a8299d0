"""Indexing files as people save and name them."""

import os
import sys

import pytest
from rig.hardship import SAVED, nfd
from support import open_store, posix_only

from ctxsieve.core.errors import CtxError
from ctxsieve.core.walk import Selection, Skipped, walk
from ctxsieve.project import Project
from ctxsieve.workbench.indexing import FileIndexer


def indexed(**options):
    project = Project()
    with open_store() as store:
        return FileIndexer(store, project.root, project.read_rules()).add_path(project.root, "x", Selection(**options))


def names(project, **options):
    return [os.path.basename(path) for path in walk(str(project), Selection(**options), lambda _: True, Skipped())]


def test_every_way_to_save_a_doc_gives_the_same_lines(project, ctx):
    for number, save in enumerate(SAVED.values()):
        (project / f"{number}.MD").write_bytes(save(f"# Guide {number}\n\n토큰을 매일 갱신합니다 way{number}\n"))
    indexed()
    found = nfd(ctx("search", "--limit", "10", "갱신").text)
    for number in range(len(SAVED)):
        assert nfd(f"1: # Guide {number}\n3: 토큰을 매일 갱신합니다 way{number}\n") in found


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("spell", [str, nfd])
def test_an_ignore_file_however_it_is_saved(project, way, spell):
    (project / ".gitignore").write_bytes(SAVED[way]("a.md\n# 공개하지 않는 문서입니다\n비밀.md\n"))
    for name in ("a.md", "b.md", spell("비밀.md")):
        (project / name).touch()
    assert names(project) == ["b.md"]


@posix_only
@pytest.mark.parametrize("follow", [False, True])
def test_a_loop_of_links_hides_nothing(project, follow):
    (project / "a.md").touch()
    (project / "loop").symlink_to("loop")
    (project / "up").symlink_to(".")
    assert names(project, follow_symlinks=follow) == ["a.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="names elsewhere are Unicode")
def test_a_name_that_is_not_utf_8_is_skipped_and_told(project):
    for name in ("a.md", os.fsdecode(b"\xbc\xbc.md")):
        (project / name).write_bytes(b"text")
    assert "??.md has a name that is not utf-8" in indexed().summary()


def test_the_limits_are_told(project):
    (project / "a/b").mkdir(parents=True)
    for name in ("1.md", "2.md", "a/b/3.md"):
        (project / name).write_bytes(b"text")
    assert "Not entered: 1 folder past the depth limit." in indexed(max_depth=1).summary()
    assert "more files than the limit" in indexed(max_files=1).summary()
    with pytest.raises(CtxError, match="up to 1,000 globs"):
        Selection(include=["{a,b}" * 40])


def test_the_kinds_of_file_that_were_not_taken_are_named(project):
    for name in ("a.md", "b.rst", "c.log"):
        (project / name).write_text("text", encoding="utf-8")
    (project / ".gitignore").write_text("*.log", encoding="utf-8")
    assert indexed().summary().endswith("their extensions: .rst.")
    assert "Not taken" not in indexed(extensions=["md"]).summary()


def test_two_folders_of_one_name_do_not_replace_each_other(ctx, project):
    for part in ("api", "web"):
        (project / part / "docs").mkdir(parents=True)
        (project / part / "docs/a.md").write_text(f"quokka of the {part}", encoding="utf-8")
        ctx("index", f"{part}/docs")
    assert ctx("search", "quokka").text.count("quokka of the") == 2

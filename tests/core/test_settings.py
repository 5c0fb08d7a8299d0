import pytest
from support import bash, configure, files_under, log

from ctxsieve.core import paths, settings
from ctxsieve.core.errors import CtxError


def test_the_projects_file_is_found_upward_and_wins_over_the_users(project, data):
    data.mkdir()
    (data / "config.toml").write_text("[sieve]\nthreshold_bytes = 9000\nexit_trap = false\n", encoding="utf-8")
    configure(project, "[sieve]\nthreshold_bytes = 5000\n[another_tool]\nx = 1\n")
    loaded = settings.load(str(project / "deep" / "below"))
    assert (loaded.sieve_threshold_bytes, loaded.sieve_exit_trap) == (5000, False)


def test_a_project_may_shorten_how_long_outputs_stay_but_not_lengthen_it(project):
    configure(project, "[store]\nkeep_days = 900\nquota_mb = 5\n")
    loaded = settings.load(str(project))
    assert (loaded.store_keep_days, loaded.store_quota_mb) == (14, 5)


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp949"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_file_as_people_save_it(project, codec, end):
    configure(project, "")
    (project / ".context/config.toml").write_bytes(
        f"# 설정 파일입니다{end}[sieve]{end}enabled = false{end}".encode(codec)
    )
    assert settings.load(str(project)).sieve_enabled is False


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[sieve", "cannot read"),
        ("[sieve]\nenabeld = true", "no setting 'enabeld'"),
        ("[store]\nquota_mb = '5'", "whole number"),
        ("[Execute]\nsandbox = true", r"write sandbox under \[execute\]"),
        ("[seive]\nenabled = false", r"write enabled under \[sieve\]"),
        ("sandbox = true", r"write sandbox under \[execute\]"),
        ("[project]\nDocs-Dir = 'a'", "no setting 'Docs-Dir'"),
    ],
)
def test_a_bad_file_names_its_error(project, text, cause):
    configure(project, text)
    with pytest.raises(CtxError, match=cause):
        settings.load(str(project))


@pytest.mark.parametrize(
    ("config", "command", "environment"),
    [
        ("", "make docs", {"CTX_OFF": "1"}),
        ("", "CTX_OFF=1 make docs", {}),
        ("[sieve]\nenabled = false\n[memory]\nenabled = false", "make docs", {}),
        ("[sieve]\nskip = ['make doc*']", "cd a && make docs", {}),
    ],
)
def test_each_off_switch_leaves_output_alone_and_stores_none(ctx, project, data, config, command, environment):
    configure(project, config)
    assert ctx.hook(bash(command, log()), env=environment) == {}
    assert ctx("digest", "--command", command, stdin=log(), env=environment).text == log()
    assert files_under(data) == []


def test_a_project_is_known_by_its_whole_path(home, project):
    assert paths.project_root(str(project / "a" / "b")) == str(project)
    assert paths.project_folder(str(home / "a" / "api")) != paths.project_folder(str(home / "b" / "api"))


def test_the_tables_of_other_tools_are_left_alone(project):
    configure(
        project,
        "version = 2\n[server]\nenabled = false\n[indexer]\nenabled = true\n[stores]\nurl = 'a'\n[project]\nname = 'a'",
    )
    assert vars(settings.load(str(project))) == {"fetch_strict": False}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_a_korean_value_is_read_in_the_encodings_that_windows_saves(project, encoding):
    (project / ".context").mkdir()
    (project / ".context" / "config.toml").write_bytes('[project]\ndocs_dir = "기획문서/"\n'.encode(encoding))
    assert settings.load(str(project)).project_docs_dir == "기획문서/"

"""Output as terminals, Windows and broken programs really give it."""

import locale
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import digest, handle_in, log, open_store

from ctxsieve.core.ansi import clean
from ctxsieve.core.formatting import fit
from ctxsieve.core.text import decode
from ctxsieve.store import entries, show, spool

KOREAN = "오류: 파일 없음\n"


@pytest.mark.parametrize("codec", ["cp949", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("before", ["", log()])
def test_other_encodings_are_readable_searchable_and_kept_byte_for_byte(ctx, codec, before):
    raw = (before + KOREAN).replace("\n", "\r\n").encode(codec)
    shown = ctx("digest", stdin=raw).stdout.decode()
    assert KOREAN in shown
    assert "\0" not in shown
    assert ctx("show", handle_in(shown), "--raw").stdout == raw
    assert f"{before.count('INFO') + 1}: {KOREAN}" in ctx("search", "파일").text


def test_utf8_with_a_character_cut_in_half_stays_utf8():
    shown = digest(log().encode() + "경고: 디스크가 가득 찼습니다\n".encode() + "오류 한".encode()[:-1] + b"\n")
    assert "경고: 디스크가 가득 찼습니다" in shown


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")), st.sampled_from([0, 100_000]))
def test_valid_utf8_is_never_misread(text, lines_before):
    text = "ok\n" * lines_before + text
    assert decode(text.encode()) == text


@pytest.mark.parametrize("before", ["", "INFO all is well\n" * 20_000], ids=["alone", "late"])
@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("완료", "cp949"),
        ("Phase 1 완료\n" * 20, "cp949"),
        ("똠방각하", "cp949"),
        ("Größe: 12 kB", "cp1252"),
        ("café.txt", "cp1252"),
        ("naïve.py", "cp1252"),
        ("错误：找不到文件，请检查路径", "gbk"),
        ("指定されたファイルが見つかりません。", "cp932"),
        ("Ошибка: файл не найден", "cp866"),
        (KOREAN, "utf-16"),
        (KOREAN, "utf-16-be"),
        (KOREAN, "utf-32"),
        ("", "utf-16"),
        ("ok\0x\0파일\0./src/a.py\n", "utf-8"),
    ],
)
def test_text_is_read_as_it_was_saved(before, text, codec):
    assert decode((before + text).encode(codec)) == before + text


def test_invalid_bytes_spoil_only_their_place(ctx):
    raw = log().encode() + b"ERROR before \xff\xfe\x80 after\0\n"
    shown = ctx("digest", stdin=raw).stdout.decode()
    assert "ERROR before " in shown
    assert " after" in shown
    assert "\0" not in shown
    assert ctx("show", handle_in(shown), "--raw").stdout == raw


def test_binary_data_is_described(ctx):
    raw = b"\x89PNG\r\n" + random.Random(1).randbytes(50_000)
    shown = ctx("digest", stdin=raw).stdout.decode()
    assert "binary data, starting 89 50 4e 47" in shown
    assert ctx("show", handle_in(shown), "--raw").stdout == raw


def test_terminal_noise_is_shown_plain_and_stored_as_it_was(ctx):
    raw = log() + "\x1b[31mERROR\x1b[0m: red\n10%\r50%\r100%\n"
    shown = ctx("digest", stdin=raw).text
    assert shown.endswith("\nERROR: red\n100%\n")
    assert ctx("show", handle_in(shown), "--raw").text == raw


def test_a_message_that_a_progress_bar_painted_over_is_kept():
    assert clean("10%\rwarning: 50% lost\r100%") == "warning: 50% lost ⏎ 100%"


@given(st.text(alphabet="a\x1b[0m]\r\n\x07\x08\0%1가"))
def test_cleaning_keeps_line_numbers(text):
    assert clean(text).count("\n") == text.count("\n")


def test_korean_is_never_cut_inside_a_character():
    for offset in range(6):
        line = "a" * offset + "한글" * 20_000
        assert fit(line, 100) == line[: offset + (100 - offset) // 3]
        shown = digest(f"{line}\n오류 {line}\n")
        with open_store() as store:
            assert "\ufffd" not in shown + show.page(entries.get(store, handle_in(shown)))


@given(st.lists(st.binary(max_size=40) | st.text(max_size=30).map(lambda text: text.encode("utf-16")), max_size=20))
def test_any_bytes_come_back_whatever_the_blocks(chunks):
    with pytest.MonkeyPatch.context() as patch, open_store() as store:
        patch.setattr(spool, "BLOCK_BYTES", 32)
        written = entries.new_spool(store)
        for chunk in chunks:
            written.write(chunk)
        written.close()
        assert b"".join(entries.get(store, entries.commit(store, written, "any")).raw()) == b"".join(chunks)


@pytest.mark.parametrize(("word", "codec"), [("완료", "cp949"), ("Größe: 12 kB", "cp1252")])
def test_one_word_is_read_in_the_likeliest_encoding_which_is_named(word, codec):
    shown = digest(f"{word}\n".encode(codec))
    assert f"read as {codec};" in shown
    assert word in shown


@pytest.mark.parametrize(
    ("system", "text", "codec"),
    [
        *(("cp1252", text, "cp1252") for text in ("é", "ÄÖÜ", "café.txt", "Größe: 12 kB", "naïve.py")),
        ("cp1252", "완료", "cp949"),
        ("cp874", "ข้อผิดพลาด", "cp874"),
        ("cp932", "エラー", "cp932"),
        ("cp936", "文件.txt", "gbk"),
        ("cp949", "파일.txt", "cp949"),
        ("cp950", "錯誤", "big5"),
        ("cp1250", "błąd", "cp1250"),
        ("cp1250", "błąd", "cp852"),
        ("cp1251", "отчёт.txt", "cp1251"),
        ("cp1251", "отчёт.txt", "cp866"),
        ("cp1253", "αρχείο", "cp1253"),
        ("cp1254", "başarılı", "cp1254"),
        ("cp1255", "שגיאה", "cp1255"),
        ("cp1256", "الملف", "cp1256"),
        ("cp1257", "kļūda", "cp1257"),
    ],
)
def test_a_word_or_two_is_read_in_the_systems_code_page(monkeypatch, system, text, codec):
    monkeypatch.setattr(locale, "getencoding", lambda: system)
    assert decode(text.encode(codec)) == text

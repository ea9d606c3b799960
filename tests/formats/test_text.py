import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from routelake.formats.text import decode, read_text, write_text
from routelake.problem.errors import InputError

LETTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\ufeff")


@given(st.text(LETTERS), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_is_never_garbled(text, encoding):
    assert decode(text.encode(encoding), "file") == text


def test_short_utf8_is_not_mistaken_for_a_code_page(caplog):
    text = "id,x\nрв,72\nат,61\nок,27\nв,30\n"  # noqa: RUF001
    assert decode(text.encode(), "file") == text
    assert not caplog.text


@pytest.mark.parametrize(("encoding", "line_end"), [("cp1252", "\r\n"), ("mac_roman", "\r")])
def test_an_old_code_page_is_read_and_its_letters_shown(caplog, encoding, line_end):
    assert decode(f"Zoë{line_end}Straße".encode(encoding), "file") == "Zoë\nStraße"
    assert "gives the letters ß ë" in caplog.text


@pytest.mark.parametrize("content", [b"PK\3\4\0\0\xa1", b"\xff\xfea", "abc".encode("utf-16-le")])
def test_what_is_not_text_is_refused(content):
    with pytest.raises(InputError, match="not plain text"):
        decode(content, "file")


def test_missing_files_and_folders_are_input_errors(tmp_path):
    with pytest.raises(InputError, match="absent: no such file"):
        read_text(tmp_path / "absent")
    with pytest.raises(InputError, match="is a directory"):
        read_text(tmp_path)


def test_a_pipe_is_read():
    reading, writing = os.pipe()
    os.write(writing, b"piped")
    os.close(writing)
    assert read_text(f"/dev/fd/{reading}") == "piped"
    os.close(reading)


def test_a_failed_write_keeps_the_earlier_file(tmp_path, monkeypatch):
    def fill_the_disk(path, text, encoding):
        path.write_bytes(text[:2].encode(encoding))
        raise OSError(28, "No space left on device")

    write_text(tmp_path / "best.sol", "earlier")
    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(InputError, match="no space left"):
        write_text(tmp_path / "best.sol", "later")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]

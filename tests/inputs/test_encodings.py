# ruff: noqa: RUF001
import json
from pathlib import Path

import pytest

from shotdex.errors import UserError
from shotdex.inputs.text import decode

SENTENCES = {
    "cp1250": "Wczoraj kupiłem książkę o zwierzętach, które żyją w lesie.",
    "cp1251": "Что ты здесь делаешь так поздно?",
    "koi8_r": "Что ты здесь делаешь так поздно?",
    "cp1252": "Où est-il allé après le déjeuner ?",
    "cp1253": "Τα παιδιά παίζουν στον κήπο.",
    "cp1254": "Öğretmen bize güzel bir şarkı söyledi.",
    "cp1255": "הילדים משחקים בגינה הגדולה.",
    "cp1256": "ذهب الأطفال إلى المدرسة في الصباح.",
    "cp874": "พรุ่งนี้เราจะไปทะเลกับครอบครัว",
    "cp932": "①明日は家族と海へ行きます。",
    "iso2022_jp": "明日は家族と海へ行きます。",
    "cp949": "내일은 가족과 함께 바다에 갑니다.",
    "gbk": "我不知道他在哪里，也不想知道。",
    "big5": "我不知道他在哪裡，也不想知道。",
    **dict.fromkeys(("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "utf-32-le"), "Łódź, 東京"),
}
LAYOUTS = ["1\n00:00:01,000 --> 00:00:02,000\n{}\n\n", "file;title\nreel_1.mp4;{}\n"]


def read(data):
    warnings = []
    return decode(data, Path("a.srt"), warnings.append), warnings


@pytest.mark.parametrize("encoding", SENTENCES)
def test_one_sentence_tells_its_encoding(encoding):
    for layout in LAYOUTS:
        text = layout.format(SENTENCES[encoding])
        assert read(text.encode(encoding))[0] == text


@pytest.mark.parametrize("word", ["Straße", "piñata", "Größe", "Zoë\u2019s café", "£5", "a\xa0b"])
def test_a_single_western_word(word):
    text = f"file,title\na.mp4,{word}\nb.mp4,A day at the sea\n"
    assert read(text.encode("cp1252"))[0] == text


def test_the_first_accent_may_come_late():
    text = "a.mp4,A day at the sea\n" * 20_000 + f"b.mp4,{SENTENCES['cp1251']}\n" * 20
    assert read(text.encode("cp1251"))[0] == text


def test_a_stray_byte_costs_one_character_and_is_named():
    text, [warning] = read("Łódź\nit".encode() + b"\x92" + "s żółta\n".encode())
    assert text == "Łódź\nit\ufffds żółta\n" and "a.srt, line 2" in warning


def test_a_guess_is_told_with_its_rival():
    _, [warning] = read(b"file,title\na.mp4,\xa3\xf3d\n")
    assert "ambiguous" in warning and "£ód" in warning and "Łód" in warning
    assert not read(LAYOUTS[0].format(SENTENCES["cp1251"]).encode("cp1251"))[1]


def test_a_stray_nul_does_not_cost_the_file():
    assert read(b"one\0 two\n\0\0\0")[0] == "one two\n"


def test_a_picture_is_no_text():
    with pytest.raises(UserError, match="not a text file"):
        read(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")


def test_english_with_curly_apostrophes(data):
    for line in (data / "talks" / "docs.jsonl").read_text().splitlines()[:96]:
        words = json.loads(line)["transcript"].replace("'", "\u2019").replace("\r", "")
        saved = words.encode("cp1252", "ignore")
        assert read(saved)[0] == saved.decode("cp1252")

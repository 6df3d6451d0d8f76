"""What counts as the same word, in each script, and which names may have been misheard."""
# ruff: noqa: RUF001

import unicodedata
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from text_indexes import text_index

from shotdex.indexes.analysis import Analyser
from shotdex.indexes.folding import fold
from shotdex.search.moments import TextQuery, places_of
from shotdex.text.index import TextIndex
from shotdex.text.passages import SPEECH, TITLE, Passage

nfd = partial(unicodedata.normalize, "NFD")

SAME = [
    ("Café", "cafe"),
    (nfd("crème brûlée"), "CRÈME BRÛLÉE"),
    ("Straße", "STRASSE"),
    ("Søren", "Soren"),
    ("Łódź", "lodz"),
    ("encyclopædia", "encyclopaedia"),
    ("cœur", "coeur"),
    ("Đà Nẵng", "da nang"),
    ("Diyarbakır", "DİYARBAKIR"),
    ("Timişoara", "Timișoara"),
    ("oﬃce", "office"),
    ("O\u2019Brien", "O'Brien"),
    ("O\u00b4Neill", "ONeill"),
    ("Hawai\u02bbi", "Hawaii"),
    ("doesn\u2019t", "doesnt"),
    ("Bundes\u00adtag", "Bundestag"),
    ("Müller", "Mueller"),
    ("Köln", "Koln"),
    ("Århus", "Aarhus"),
    ("Ｔｏｋｙｏ ２０２０", "tokyo 2020"),
    ("οδός Αθηνάς", "ΟΔΟΣ ΑΘΗΝΑΣ"),
    ("ինչո\u055eւ", "ինչու"),
    ("col·legi", "collegi"),
    ("ᾠδή", "ωδη"),
    ("ёлка", "елка"),
    ("доро\u0301га", "дорога"),
    ("м\u02bcясо", "м'ясо"),
    ("مُحَمَّد", "محمد"),
    ("جـمـيـل", "جميل"),
    ("أحمد إبراهيم", "احمد ابراهيم"),
    ("ٱلرحمن", "الرحمن"),
    ("مدرسة", "مدرسه"),
    ("مستشفى", "مستشفي"),
    ("کتاب علی", "كتاب علي"),
    ("ﻻﻋﺐ", "لاعب"),
    ("می\u200cخواهم", "میخواهم"),
    ("نمی\u200cروم", "نمی روم"),
    ("عبد الله", "عبدالله"),
    ("١٩٨٤", "1984"),
    ("۱۴۰۲", "१४०२"),
    ("ปี๒๕๖๗", "ปี 2567"),
    ("שָׁלוֹם", "שלום"),
    ("צה\u05f4ל", 'צה"ל'),
    ('תנ"ך', "תנך"),
    ("ג\u05f3ירפה", "ג'ירפה"),
    ("\u095bरूर", "जरूर"),
    ("हिन्दी", "हिंदी"),
    ("पाँच", "पांच"),
    ("शक्\u200dति", "शक्ति"),
    ("ශ්\u200dරී", "ශ්රී"),
    ("അവൻ", "അവന്\u200d"),
    ("അവർ", "അവര്\u200d"),
    ("উৎসব", "উত্\u200dসব"),
    (nfd("கொடு"), "கொடு"),
    ("น้ำตก", "น\u0e4d\u0e49าตก"),
    ("แมว", "เเมว"),
    ("ที่นี่", "ท\u0e48\u0e35นี่"),
    ("ភាសា\u200bខ្មែរ", "ភាសាខ្មែរ"),
    ("臺灣電視", "台湾电视"),
    ("看著裡面", "看着里面"),
    ("黒澤", "黒沢"),
    ("人工 智能", "人工智能"),
    ("葛\U000e0100飾", "葛飾"),
    ("ｶﾞｲﾄﾞﾌﾞｯｸ", "ガイドブック"),
    ("ﾗｰﾒﾝ", "らーめん"),
    (nfd("がっこう"), "ガッコウ"),
    (nfd("대한민국"), "대한민국"),
    ("한국 영화", "한국영화"),
]
DIFFERENT = [
    ("мой", "мои"),
    ("їх", "іх"),
    ("poet", "pot"),
    ("Mueller", "Muller"),
    ("shell", "she'll"),
    ("therapist", "the rapist"),
    ("काम", "कम"),
    ("दिन", "दीन"),
    ("பல்", "பால்"),
    ("ป่า", "ปา"),
    ("ไม้", "ไม่"),
    ("ເຂົ້າ", "ເຂົາ"),
    ("မေ့", "မေ"),
    ("かき", "かぎ"),
    ("パン", "ﾊﾞﾝ"),
    ("강", nfd("가")),
]
# Writers leave these marks out, but they tell words apart.
RIVALS = [
    ("má", "mà"),
    ("schön", "schon"),
    ("año", "ano"),
    ("sık", "sik"),
    ("всё", "все"),
    ("πότε", "ποτέ"),
    ("عِلْم", "عَلَم"),
    ("髮", "發"),
]


def both_ways(pairs):
    return [*pairs, *(pair[::-1] for pair in pairs)]


def said(folder, *texts, source=SPEECH):
    """Each text is a video, named by its number."""
    return text_index(folder, [Passage(str(n), source, "", 0, 3, t) for n, t in enumerate(texts)])


def quoted(index, phrase):
    return list(TextQuery(index, phrase).exactly(phrase))


@pytest.mark.parametrize(("typed", "written"), both_ways(SAME))
def test_one_spelling_finds_the_other(typed, written, tmp_path):
    index = said(tmp_path, "nothing", f"Well: «{written}», yes.")
    [moment] = quoted(index, typed)
    assert (moment.video, moment.words, moment.is_misheard) == ("1", written, False)
    [moment] = TextQuery(index, typed).best(5)
    assert moment.words in (written, written.replace("\u200c", " "))
    assert moment.similarity.coverage > 0.9
    assert list(places_of(index, typed, ["0", "1"])) == ["1"]


@pytest.mark.parametrize(("typed", "written"), both_ways(DIFFERENT))
def test_different_words_stay_apart(typed, written, tmp_path):
    assert not quoted(said(tmp_path, written, source=TITLE), typed)


@pytest.mark.parametrize(("typed", "rival"), both_ways(RIVALS))
def test_the_marks_that_were_typed_rank_first(typed, rival, tmp_path):
    index = said(tmp_path, rival, f"{rival} {typed}")
    for moments in (TextQuery(index, typed).best(5), quoted(index, typed)):
        best = max(sorted(moments), key=lambda moment: moment.similarity.score())
        assert (best.video, best.words) == ("1", typed)


def test_an_accented_word_is_not_crowded_out_by_its_rivals(tmp_path):
    index = said(tmp_path, *["mà"] * 20, "tôi yêu má nhiều lắm", *["ma"] * 20)
    assert TextQuery(index, "má").best(2)[0].video == quoted(index, "má")[0].video == "20"
    assert "0" not in places_of(index, "má", ["0", "20"])


def test_a_phrase_keeps_its_times_across_cues_and_windows(tmp_path):
    cues = [
        "ﾃｽﾄです" * 9,
        "今天討論人工",
        "智能的影響",
        "திருவனந்தபுரத்தில் " * 3 + "பல்கலைக்கழகங்களில் மழை",
    ]
    index = text_index(
        tmp_path, [Passage("v", SPEECH, "", n, n + 1, t) for n, t in enumerate(cues)]
    )
    assert [(m.start, m.end, m.words) for m in quoted(index, "人工智能")] == [(1, 3, "人工 智能")]
    assert [(m.start, m.end) for m in quoted(index, cues[3])] == [(3, 4)]


def test_a_phrase_is_not_the_start_of_a_longer_word(tmp_path):
    for length in range(20, 40):
        index = said(tmp_path / str(length), "cat " + "word " * length + "go category")
        assert len(quoted(index, "cat")) == 1


@settings(derandomize=True)
@given(st.text())
def test_folding_ignores_composition(text):
    assert fold(nfd(text)) == fold(unicodedata.normalize("NFC", text))


@settings(derandomize=True)
@given(st.text(st.sampled_from(sorted({c for pair in SAME for c in "".join(pair)}))))
def test_terms_are_those_of_the_words(text):
    analyser = Analyser(keep_stop_words=True)
    assert analyser.terms(text) == [word.term for word in analyser.words(text)]


def test_an_index_of_an_earlier_analysis_is_searched_and_then_redone(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("shotdex.indexes.analysis.fold", str.lower)
        old = said(tmp_path / "old", "Søren Kierkegaard").folder
    (old / "terms" / "terms.json").write_text('{"analyser": ["english", true], "fields": ["text"]}')
    index = TextIndex(old)
    assert index.field.index.number("soren") is None
    assert quoted(index, "Søren") and quoted(index, "kierkegaard")
    new = text_index(tmp_path / "new", [Passage("0", SPEECH, "", 0, 3, "Søren Kierkegaard")], index)
    assert new.has_current_terms and quoted(new, "soren")


@pytest.mark.parametrize(
    ("typed", "text", "heard"),
    [
        ("Mr Quilter", "Then Mister Qwilter is the apostle.", "Mister Qwilter"),
        ("mister quilter is", "So Mr. Kilter is the apostle.", "Mr. Kilter is"),
        ("Mr Quilter", "and mister quilt her is the apostle", "mister quilt her"),
        ("Quilter", "Qwilter is the apostle.", "Qwilter"),
        ("Kirkpatrick", "Nobody had heard of Kirk Patrick before.", "Kirk Patrick"),
        ("Van Gogh painted", "It is what Vango painted.", "Vango painted"),
        (
            "printed at Maintz by Peter Schoeffer",
            "It was printed at Mainz by Peter Schaffer.",
            None,
        ),
        ("mr smith said", "As Mr. Smyth said.", "Mr. Smyth said"),
        ("Catherine Ashby", "We asked Katharine Ashbee.", "Katharine Ashbee"),
        ("Herr Meier", "Das ist nicht der Herr Mayer, und sie ist es auch nicht.", "Herr Mayer"),
        ("господин Шостакович", "Это господин Шестакович.", "господин Шестакович"),
    ],
)
def test_a_misheard_name_is_found_below_the_name_itself(typed, text, heard, tmp_path):
    exact, misheard = quoted(said(tmp_path, text, f"Yes, {typed.title()}."), typed)
    assert (exact.video, exact.is_misheard, misheard.is_misheard) == ("1", False, True)
    assert misheard.words == (heard or text[7:-1])
    assert 0 < misheard.similarity.score() < exact.similarity.score()


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("closed for repair", "It is closed for repairs."),
        ("the weather is fine", "I wonder if the whether is fine."),
        ("Red Scarf", "She wore a red scoff."),
        ("hot fire test", "It was a hot fire taste."),
        ("Weather", "Whether it rains."),
        ("nanotube", "They are made of nanotubes."),
        ("Mr Quilter", "Then Mr Jackson left."),
        ("Mr Quilter left", "Then Mr Qwilter stayed."),
        ("flight 370", "It was flight 317."),
        ("le grand pain", "Il y a le grand pin dans la forêt et sur la colline."),
        ("doctor", "Ask Dr. Lee."),
    ],
)
def test_ordinary_words_are_not_misheard(typed, text, tmp_path):
    assert not quoted(said(tmp_path, text), typed)


def test_a_title_is_not_misheard(tmp_path):
    assert not quoted(said(tmp_path, "On Mr Qwilter", source=TITLE), "Mr Quilter")


@pytest.fixture(scope="module")
def every_script(tmp_path_factory):
    return said(tmp_path_factory.mktemp("scripts"), " ".join(pair[0] for pair in SAME))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([pair[1] for pair in SAME]) | st.text(st.characters(), max_size=3)))
def test_any_query_gives_words_of_the_text(every_script, pieces):
    typed = " ".join(pieces)
    for moment in [*TextQuery(every_script, typed).best(3), *quoted(every_script, typed)]:
        assert all(word in moment.text for word in moment.words.split())
        assert moment.start <= moment.end and 0 <= moment.similarity.coverage < 1.001

import pytest

from shotdex.errors import UserError
from shotdex.inputs.topics import Example, Topic, read_topics

TOPICS = [Topic("501", "a café, at night"), Topic("502", "a red kite")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "501 a café, at night\n502  a red kite  \n",
        "501\ta café, at night\r\n\r\n502\ta red kite",
        '501,"a café, at night"\n502,a red kite\n,\n',
        "501,a café, at night\n502,a red kite\n",
        "Topics of this year\n\n501: a café, at night\n502: a red kite\n",
        "My topics;\nTopic;Query\n501;a café, at night\n502;a red kite\n",
        "id text\n501 a café, at night\n502 a red kite\n",
        "text\tID\tnote\na café, at night\t501\thard\na red kite\t502\n",
    ],
)
def test_typed_forms_agree(tmp_path, text, encoding):
    (tmp_path / "topics").write_bytes(text.encode(encoding))
    assert read_topics(tmp_path / "topics") == TOPICS


@pytest.mark.parametrize("mark", ["\t", ": ", ",", ";"])
def test_ids_may_be_words_if_they_are_set_apart(saved, mark):
    topics = read_topics(saved(f"kite{mark}a red kite\n3d{mark}a rendered scene\n"))
    assert topics == [Topic("kite", "a red kite"), Topic("3d", "a rendered scene")]


@pytest.mark.parametrize("header", ["", "Query\n"])
@pytest.mark.parametrize(
    "queries",
    [
        ["red bus"],
        ["a dog", "a cat", "title"],
        ["London, at night", "2 dogs in a park", "1,000 cranes", "1990s cars"],
    ],
)
def test_topics_without_ids_are_numbered(saved, header, queries):
    expected = [Topic(str(number), text) for number, text in enumerate(queries, 1)]
    assert read_topics(saved(header + "\n".join(queries))) == expected


def test_xml_examples_resolve_against_the_file(tmp_path):
    (tmp_path / "topics.xml").write_text(
        '<videoTopics><videoTopic num="0901"><textDescription text="a &amp; b"/>'
        '<imageExample src="kite.jpg"/>'
        '<videoExample src="a.mpg" start="01m02.500s" stop="0h01m05s"/></videoTopic></videoTopics>'
    )
    examples = (Example(tmp_path / "kite.jpg"), Example(tmp_path / "a.mpg", 62.5, 65.0))
    assert read_topics(tmp_path / "topics.xml") == [Topic("0901", "a & b", examples)]


def test_table_rows_add_examples(tmp_path):
    (tmp_path / "t.csv").write_text("id,text,example,start,end\nk,kite,a.jpg,,\nk,,b.mp4,1,2\n")
    examples = (Example(tmp_path / "a.jpg"), Example(tmp_path / "b.mp4", 1, 2))
    assert read_topics(tmp_path / "t.csv") == [Topic("k", "kite", examples)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 a dog\n1 a cat\n", "line 2: topic id '1' is used twice"),
        ("red bus\n2 dogs\n", "line 1: no topic number"),
        ("Nummer,query\n7,red bus\n", "no column is headed id .*'Nummer'"),
        ("id,qeury\n7,red bus\n", "line 1: no column is headed text .*'qeury'"),
        ("1 a dog\n2\n", "line 2: topic '2' has no text"),
        ("1 a dog\nthat runs\n2 a cat\n", "line 2: no topic number"),
        ("\ta dog\n2\ta cat\n", "line 1: no topic number"),
        ("\n", "holds no topics"),
        ("<videoTopics>\n<videoTopic>", "line 2: broken XML"),
        ("PK\3\4\0\0\0\x08", "not a text file"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "topics").write_text(text)
    with pytest.raises(UserError, match=message):
        read_topics(tmp_path / "topics")


def test_nist_topics(data):
    for path in (data / "trecvid" / "topics").iterdir():
        lines = [line.split() for line in path.read_text().splitlines()]
        assert read_topics(path) == [Topic(words[0], " ".join(words[1:])) for words in lines]

import json
import shutil
import subprocess
import sys
import wave

import cv2
import pytest
from conftest import jobs_in
from media_makers import pan, photo_path, write_shots, write_video

from shotdex.errors import UserError
from shotdex.inputs.topics import Topic
from shotdex.inputs.transcripts import Cue, write_subtitles
from shotdex.library.library import Library
from shotdex.search.searcher import Searcher
from shotdex.search.syntax import parse_query
from shotdex.store.artifacts import Artifact
from shotdex.tags.filtering import assign_tags

INTERVIEW = [
    Cue("Good evening, and welcome to the programme.", 0, 3),
    Cue("My grandmother had a cup and a red scarf.", 3, 6),
    Cue("The harbour bridge will be", 20, 22),
    Cue("closed for repairs until October.", 22, 24),
    Cue("To be or not to be, as they say.", 35, 38),
]
RADIO = [Cue("Farmers expect a poor harvest after the drought.", 300, 304)]


@pytest.fixture(scope="module")
def footage(tmp_path_factory, shotdex):
    folder = tmp_path_factory.mktemp("footage")
    write_shots(folder / "reels" / "mixed.mp4", "coffee", "rocket", "chelsea", "motorcycle_left")
    (folder / "reels" / "mixed.info.json").write_text(json.dumps({"title": "Zanzibar holiday"}))
    write_video(folder / "interview.mp4", pan("astronaut", 80), rate=2)
    (folder / "interview.en.srt").write_text(write_subtitles(INTERVIEW, "srt"))
    with wave.open(str(folder / "radio.wav"), "wb") as sound:
        sound.setparams((1, 2, 1000, 0, "NONE", ""))
        sound.writeframes(bytes(2 * 1000 * 400))
    (folder / "radio.vtt").write_text(write_subtitles(RADIO, "vtt"))
    captioned = pan("china", 10, (1280, 720))
    for picture in captioned:
        picture[560:] = 20
        cv2.putText(picture, "MAYOR OKONKWO", (60, 630), 0, 1.8, (255, 255, 255), 4)
        cv2.putText(picture, "speaking in Timbuktu", (60, 690), 0, 0.6, (255, 255, 255), 1)
    write_video(folder / "news.mp4", pan("brick", 10, (1280, 720)) + captioned, rate=5)
    shotdex("index", folder, "--library", folder / "library", "--only", "pictures,screen-text")
    return folder


@pytest.fixture(scope="module")
def search(footage):
    searcher = Searcher(Library(footage / "library"), assign_tags=assign_tags)

    def hits(typed, top=10, **more):
        words, conditions = parse_query(typed)
        return searcher.search([Topic("1", words, ())], top, True, conditions.adding(**more))

    return hits


def where(hit):
    return hit.video.rpartition("/")[2], hit.start, hit.end


def test_a_phrase_lands_on_its_moment_in_a_long_shot(search):
    best = search("the bridge will be closed")[0]
    assert where(best)[0] == "interview.mp4" and 20 <= best.start < 22 < best.end <= 24
    assert (best.evidence, best.words) == ("subtitles", "bridge closed") and best.shot


def test_meaning_is_found_in_another_language_and_in_an_audio_file(search):
    best = search("Bauern erwarten nach der Dürre eine schlechte Ernte")[0]
    assert (where(best), best.shot) == (("radio.wav", 300, 304), None)


def test_a_chance_word_does_not_beat_a_picture(search):
    best = search("a cup of coffee")[0]
    assert (where(best), best.evidence) == (("mixed.mp4", 0, 2), "pictures")


def test_titles_and_small_print_on_screen(search):
    assert [hit.evidence for hit in search("Zanzibar")].count("title") == 1
    assert search("Zanzibar")[0].evidence == "title"
    best = search("Timbuktu")[0]
    assert (where(best), best.evidence) == (("news.mp4", 2, 4), "screen-text")


def test_file_names_are_searched(search):
    best = search("radio.wav")[0]
    assert (where(best)[0], best.evidence, best.text) == ("radio.wav", "file-name", "radio.wav")
    assert [where(hit)[0] for hit in search('"mixed"')] == ["mixed.mp4"]
    assert "mixed.mp4" not in {where(hit)[0] for hit in search("a cat -mixed")}


def test_a_quoted_name_may_have_been_misread(search):
    [hit] = search('"Mayor Okonquo"')
    assert (hit.evidence, hit.words) == ("screen-text", "MAYOR OKONKWO")


def test_quoted_phrases_are_exact(search):
    assert [hit.words for hit in search('"to be or NOT to be"')] == ["To be or not to be"]
    assert len(search('"will be closed for repairs"')) == 1
    assert search('"will be closed for repair"') == search('"red scarf" "poor harvest"') == []


def test_exclusions_and_filters(search):
    assert not any("bridge" in hit.words for hit in search("harbour bridge -repair"))
    assert "mixed.mp4" not in {where(hit)[0] for hit in search("a cat -zanzibar")}
    assert {where(hit)[0] for hit in search("harbour bridge folder:Reels")} == {"mixed.mp4"}
    assert [where(hit) for hit in search("anything tag:cat")] == [("mixed.mp4", 4, 6)]
    with pytest.raises(UserError, match="no file in a folder"):
        search("a cat folder:nowhere")


def test_shots_are_filtered_by_their_length(search):
    assert {where(hit)[0] for hit in search("a cat length:>2,5")} == {"interview.mp4"}
    assert where(search("a cat -length:>2.5s")[0]) == ("mixed.mp4", 4, 6)
    with pytest.raises(UserError, match="as in length:>5"):
        search("a cat length:long")


def test_feedback(search):
    first, *_, last = (hit for hit in search("a vehicle") if hit.evidence == "pictures")
    assert first.shot not in [hit.shot for hit in search("a vehicle", wrong=[first.shot])]
    assert search("", right=[last.shot])[0].shot == last.shot


def test_the_table_marks_words_and_transcripts_export(shotdex, footage):
    library = ["--library", footage / "library"]
    assert "[poor harvest]" in shotdex("search", "poor harvest", "--top", 1, *library).out
    exported = shotdex("transcript", "radio.wav", "--format", "srt", *library).out
    assert exported == write_subtitles(RADIO, "srt")


def test_a_corrected_subtitle_redoes_only_its_videos_text(shotdex, footage, tmp_path):
    library = Library(shutil.copytree(footage / "library", tmp_path / "library"))
    index = ["index", "--library", library.folder, "--only", "pictures,screen-text"]
    log, subtitles = library.store / "logs" / "snakemake.log", footage / "radio.vtt"
    log.unlink()
    subtitles.touch()
    shotdex(*index)
    assert not log.exists()

    before = set(library.store.glob("written/*"))
    subtitles.write_text(subtitles.read_text().replace("drought", "locusts"))
    shotdex(*index)
    redone = {"read_subtitles_and_titles", "embed_passages", "join_passages", "build_text_index"}
    assert jobs_in(log.read_text()) == dict.fromkeys(redone, 1)
    [shard] = set(library.store.glob("written/*")) - before
    assert len(Artifact.load(library.store, f"written/{shard.name}").settings["units"]) == 1
    shotdex(*index)  # a search may still have been reading the old index until now
    assert len(list(library.store.glob("text/*"))) == 1
    texts = [row["text"] for row in shotdex("transcript", *index[1:3], "--format=json").rows]
    assert INTERVIEW[0].text in texts and "locusts" in str(texts) and "drought" not in str(texts)


def test_a_named_run_uses_given_transcripts_and_equals_pictures_without_text(workflow, tmp_path):
    (tmp_path / "photos").mkdir()
    for name in ("coffee", "moon", "chelsea"):
        shutil.copy(photo_path(name), tmp_path / "photos")
    (tmp_path / "topics.txt").write_text("1 a cat\n2 the treaty was signed in Lisbon\n")
    (tmp_path / "said.csv").write_text("file,text\nmoon.png,Then the treaty was signed in Lisbon\n")
    (tmp_path / "judged.csv").write_text("topic,file\n1,chelsea.png\n2,moon.png\n")
    silent = {"videos": "photos", "topics": "topics.txt", "judgments": "judged.csv"}
    collections = {"silent": silent, "said": silent | {"transcripts": "said.csv"}}
    runs = {"default-search": {}, "pictures": {"method": "search.pictures"}}
    workflow(tmp_path, {"collections": collections, "runs": runs})

    def ranking(collection, run):
        lines = (tmp_path / "results/runs" / collection / "search" / f"{run}.txt").read_text()
        return [line.split()[:5] for line in lines.splitlines()]

    assert ranking("silent", "default-search") == ranking("silent", "pictures")
    said = ranking("said", "default-search")
    assert [said[0][2], said[3][2]] == ["chelsea", "moon"]
    assert ranking("said", "pictures")[3][2] != "moon"


def test_a_library_of_pictures_alone_loads_nothing_for_text(shotdex, tmp_path):
    shotdex("index", photo_path("moon"), "--library", tmp_path, "--only", "shots,pictures")
    assert not list(tmp_path.glob("artifacts/text*"))
    command = ["-X", "importtime", "-m", "shotdex", "search", "moon", "--library", tmp_path]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    assert "moon.png" in done.stdout and "features.sentences" not in done.stderr

import numpy as np
import pytest

from shotdex.copies import indexing
from shotdex.copies.fingerprints import PLACE, SCHEMA, read_fingerprints
from shotdex.copies.index import FingerprintIndex, segments_in
from shotdex.copies.landmarks import STEP_BITS, stored_pairs
from shotdex.copies.regions import DIMENSIONS, Regions
from shotdex.store import checksums as seals
from shotdex.store.database import creating

REGIONS, SECONDS = 100, 10


class Growing:
    """An index of random fingerprints, with a batch for each video, of two pieces."""

    def __init__(self, folder):
        self.folder, self.batches, self.built, self.builds = folder, {}, None, 0

    def add(self, *videos, regions=REGIONS):
        for video in videos:
            self.batches[video] = path = self.folder / f"{video}-{regions}.sqlite"
            chance = np.random.default_rng(list(video.encode()))
            with creating(path, SCHEMA) as database:
                for start in (0, SECONDS // 2):
                    places = np.ones(count := regions // 2, PLACE)
                    places["time"] = start + np.arange(count) / regions * SECONDS
                    codes = chance.normal(0, 25, (count, DIMENSIONS)).astype(np.int8)
                    steps = start * 31 + np.arange(0, 150, 3)
                    landmarks = chance.integers(2**22, size=len(steps)) << STEP_BITS | steps
                    row = video, start, *(a.tobytes() for a in (places, codes, landmarks))
                    database.execute("INSERT INTO fingerprints VALUES (?, ?, ?, ?, ?)", row)
        return self.build()

    def build(self):
        self.builds += 1
        earlier, self.built = self.built, self.folder / f"index{self.builds}"
        indexing.write_index(self.built, [(p, {v}) for v, p in self.batches.items()], earlier)
        return segments_in(self.built)


@pytest.fixture
def growing(tmp_path, monkeypatch):
    for name, value in {"_LARGEST": 1000, "_SMALLEST": 250, "_SIZE_RATIO": 3}.items():
        monkeypatch.setattr(indexing, name, value)
    return Growing(tmp_path)


def names(count):
    return [f"video{number:02}" for number in range(count)]


def inodes(segments):
    return {(segment.folder / "regions.faiss").stat().st_ino for segment in segments}


def test_every_video_is_seen_and_heard_in_its_segment_unless_ignored(growing):
    growing.add(*names(14))
    assert sorted(segment.size for segment in growing.add("late")) == [100, 400, 1000]
    index = FingerprintIndex(growing.built)
    for number, (video, *_) in enumerate(index.tallies):
        _, piece = read_fingerprints([growing.batches[video]], video)
        views = Regions(piece.places["time"], piece.places["box"], piece.descriptors())
        upright, pairs = np.zeros(len(views.times), int), stored_pairs(piece.landmarks, 5, 10)
        hits = index.look_up(views, upright, ())
        hits = hits[hits.weights > 1]
        assert set(hits.videos) == {number} and hits.times == pytest.approx(views.times)
        (heard,) = index.listen(pairs, ())
        assert (heard.video, heard.time - heard.start) == (number, pytest.approx(5, abs=0.1))
        assert number not in index.look_up(views, upright, [number]).videos
        assert not list(index.listen(pairs, [number]))


def test_an_addition_neither_writes_nor_reads_the_large_segments(growing, monkeypatch):
    before = growing.add(*names(20))
    seals.seal(growing.built)
    after = growing.add("late")
    assert len(inodes(after) & inodes(before)) == 2 and len(after) == 3
    read, checksum = [], seals._checksum
    monkeypatch.setattr(seals, "_checksum", lambda path: read.append(path) or checksum(path))
    seals.seal(growing.built)
    assert len(read) == 5 and seals.is_intact(growing.built, thorough=True)


def test_many_small_additions_leave_few_segments(growing):
    counts = [len(growing.add(video)) for video in names(30)]
    assert all(count <= added // 8 + 2 for added, count in enumerate(counts, 1))
    assert len(FingerprintIndex(growing.built).tallies) == 30


def test_a_removed_video_leaves_the_index_as_if_it_had_never_been_there(growing, tmp_path):
    def contents(folder):
        return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}

    growing.add(*names(8))
    del growing.batches["video03"]
    growing.build()
    (never := Growing(tmp_path / "never")).add(*growing.batches)
    assert contents(growing.built) == contents(never.built)


def test_a_video_that_was_out_of_reach_is_indexed_again(growing):
    growing.add(*names(10))
    growing.add("video00", regions=0)
    assert [segment.size for segment in growing.add("video00")] == [1000]


@pytest.mark.parametrize("videos", [[], ["blank"]])
def test_an_index_of_nothing_finds_nothing(growing, videos):
    growing.add(*videos, regions=0)
    views = Regions(np.zeros(1), np.ones((1, 4)), np.full((1, DIMENSIONS), 1 / 8, np.float32))
    assert not len(FingerprintIndex(growing.built).look_up(views, np.zeros(1, int), ()).videos)

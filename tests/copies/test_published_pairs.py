import csv

from shotdex.cli.main import main
from shotdex.copies.batch_lookup import copies_within
from shotdex.copies.detector import CopyDetector
from shotdex.library.library import Library

# The short ones; benchmarks/copy_speed.py checks the whole folder.
FAMILIES = {"carphone", "thorn-skyline", "his-girl-friday", "psd-fades"}


def test_publishers_copies_are_found_and_nothing_else(data, tmp_path):
    def table(name):
        with (data / "videos" / name).open() as file:
            return list(csv.DictReader(file, delimiter="\t"))

    names = [r["file"] for r in table("manifest.tsv") if r["family"] in FAMILIES and r["vcodec"]]
    options = ["--only", "fingerprints", "--cores", "1", "--library", str(tmp_path)]
    assert main(["index", *(str(data / "videos" / name) for name in names), *options]) == 0

    copies = copies_within(CopyDetector(Library(tmp_path)))
    found = [{copy.query.name, copy.video.name} for copy in copies]
    pairs = [{r["a"], r["b"]} for r in table("copies.tsv") if r["a"] in names]
    assert len(pairs) == 2
    # One of the two has lost its middle, so it gives two rows.
    assert found == [pairs[0], pairs[1], pairs[1]]

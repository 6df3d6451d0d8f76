import numpy as np
import pytest
from gensim.models import KeyedVectors

from shotdex.errors import UserError
from shotdex.models.word_vectors import convert_word2vec, keyed_vectors


@pytest.mark.parametrize("name", ["vectors", "vectors.bin", "vectors.gz"])
@pytest.mark.parametrize("binary", [False, True])
def test_a_word2vec_file_reads_alike_in_every_form(tmp_path, name, binary):
    values = np.random.default_rng(0).normal(size=(3, 20)).astype(np.float32)
    written = KeyedVectors(20)
    written.add_vectors(["café", "Paris", "dog"], values)
    written.save_word2vec_format(str(tmp_path / name), binary=binary)
    convert_word2vec(tmp_path / name, tmp_path)
    read = keyed_vectors(tmp_path, ["café", "paris", "unknown"])
    assert read.index_to_key == ["café", "paris"]
    np.testing.assert_allclose(read.vectors, values[:2], atol=1e-6)


@pytest.mark.parametrize("text", ["", "dog 0.1 0.2\n", "2 2\ndog 0.1 0.2\n", "1 3\ndog 0.1 0.2\n"])
def test_a_file_that_is_not_word2vec_is_refused(tmp_path, text):
    (tmp_path / "vectors.txt").write_text(text)
    with pytest.raises(UserError, match="not a word2vec file"):
        convert_word2vec(tmp_path / "vectors.txt", tmp_path)

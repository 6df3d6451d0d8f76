"""The exports against the transformers library's own pipeline."""

import os

import numpy as np
import pytest
from media_makers import photo
from PIL import Image

from shotdex.errors import UserError
from shotdex.features.encoder import Encoder, HalfPrecisionEncoder
from shotdex.features.model_source import resolve_model
from shotdex.library.settings import Pictures

TEXTS = ["A Rocket, lifting-off!", "un café crème", "word " * 200]
PICTURES = [np.ascontiguousarray(photo(name)[::-1, 40:]) for name in ("coffee", "china")]


def reference(folder):
    import torch
    import transformers

    model = transformers.AutoModel.from_pretrained(folder)
    pictures = transformers.AutoImageProcessor.from_pretrained(folder)(
        list(map(Image.fromarray, PICTURES)), return_tensors="pt"
    )
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(
        TEXTS, padding="max_length", truncation=True, return_tensors="pt"
    )
    with torch.no_grad():
        outputs = model(**pictures, **tokens)
    return outputs.image_embeds.numpy(), outputs.text_embeds.numpy()


def cosines(first, second):
    return (first * second).sum(axis=1)


def test_the_default_export_agrees_with_the_original_on_any_number_of_threads():
    source = resolve_model(Pictures().model)
    pictures, texts = reference(source.folder())
    alone, together = Encoder(source, 1), Encoder(source, 2)
    assert cosines(alone.pictures(PICTURES), pictures).min() > 0.97
    assert cosines(alone.texts(TEXTS), texts).min() > 0.995
    assert np.array_equal(alone.pictures(PICTURES), together.pictures(PICTURES * 3)[-2:])


@pytest.fixture
def tiny_clip(tmp_path, monkeypatch):
    """A model of another family, which crops its pictures and masks its padding."""
    import tokenizers
    import torch
    import transformers

    monkeypatch.setenv("SHOTDEX_CACHE", str(tmp_path / "cache"))
    torch.manual_seed(0)
    folder, size = tmp_path / "model", {"hidden_size": 32, "intermediate_size": 64}
    size |= {"num_hidden_layers": 1, "num_attention_heads": 2}
    text = {"vocab_size": 8, "max_position_embeddings": 12, "eos_token_id": 1, "bos_token_id": 0}
    config = transformers.CLIPConfig(
        text_config=size | text, vision_config=size | {"image_size": 32, "patch_size": 8}
    )
    transformers.CLIPModel(config).save_pretrained(folder)
    transformers.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=32).save_pretrained(
        folder
    )
    words = {word: n for n, word in enumerate(["<pad>", "<end>", "<unk>", "A", "un", "word"])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        "$A <end>", special_tokens=[("<end>", 1)]
    )
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", model_max_length=12
    ).save_pretrained(folder)
    return folder


def test_a_model_in_a_folder_works_in_8_bits_and_in_half_precision_until_it_changes(tiny_clip):
    source = resolve_model(str(tiny_clip))
    pictures, texts = reference(tiny_clip)
    encoder = Encoder(source)
    assert cosines(encoder.pictures(PICTURES), pictures).min() > 0.99
    assert cosines(encoder.texts(TEXTS), texts).min() > 0.999
    half = HalfPrecisionEncoder(source, 1, "cpu")
    assert cosines(half.pictures(PICTURES), pictures).min() > 0.995

    os.utime(tiny_clip / "model.safetensors", (1, 1))
    with pytest.raises(UserError, match="has changed"):
        source.folder()

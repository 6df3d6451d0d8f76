"""Convert a Whisper model to CTranslate2's 8-bit format, which runs without PyTorch."""

import sys

from ctranslate2.converters import TransformersConverter

if __name__ == "__main__":
    files = ["tokenizer.json", "preprocessor_config.json"]
    TransformersConverter(sys.argv[1], copy_files=files).convert(sys.argv[2], quantization="int8")

"""Tell how a text is encoded, with chardet. benchmarks/text_encodings.py compares its rivals."""

import re

_PAGE_BYTES, _WEIGHED_BYTES = 4096, 16384
# In chardet's confidence, times the number of different pairs of bytes that it rests on.
_HEAD_START, _AS_LIKELY = 0.02, 0.035


def likely_encodings(data: bytes) -> list[str]:
    """The likeliest, and then those that are about as likely; none for a binary file."""
    if _is_utf8(data):
        return ["UTF-8"]
    from chardet import detect_all

    # chardet weighs only the beginning, which in a long English table may be all ASCII.
    telling = re.search(rb"[^\x01-\x1a\x1c-\x7f]", data)
    data = data[telling.start() // _PAGE_BYTES * _PAGE_BYTES :] if telling else data
    found = detect_all(data, ignore_threshold=True, prefer_superset=True)

    # An accent or two fit many code pages, and chardet does not know which of them are common.
    evidence = len(set(re.findall(rb"(?s)[\x80-\xff].?", data[:_WEIGHED_BYTES]))) or 1
    scores = {
        name: evidence * each["confidence"]
        + _HEAD_START * (name.startswith("Windows") + (name == "Windows-1252"))
        for each in found
        if (name := each["encoding"])
    }
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    return [name for name in ranked if scores[ranked[0]] - scores[name] <= _AS_LIKELY]


def _is_utf8(data: bytes) -> bool:
    """Even with stray bytes, for one of which the detectors turn to some code page."""
    text = data.decode(errors="ignore")
    accented = len(text) - len(text.encode("ascii", "ignore"))
    # UTF-16 and ISO 2022 can be valid UTF-8 too.
    return (
        len(data) - len(text.encode()) <= accented
        and not has_many_nuls(text)
        and "\x1b$" not in text
    )


def has_many_nuls(text: str) -> bool:
    """More than damage or padding leaves in a text."""
    return text.rstrip("\0").count("\0") > 1 + len(text) // 200

"""Count the text files that each encoding detector reads exactly as they were written.

The sentences are the system's own translated messages, and the transcripts of the talks. Rivals
that are not installed are left out: charset-normalizer, chardetng-py, cchardet and bytesense.
"""

import argparse
import gettext
import json
import random
import re
import zlib
from collections import Counter, defaultdict
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.text import decode

CODE_PAGES = {
    "cp1252": "de fr es pt_BR it nl sv da fi",
    "cp1250": "pl cs sk hu ro hr sl",
    "cp1251": "ru uk bg sr",
    "cp1253": "el",
    "cp1254": "tr",
    "cp1255": "he",
    "cp1256": "ar",
    "cp1257": "lt lv et",
    "cp874": "th",
    "cp932": "ja",
    "cp949": "ko",
    "gbk": "zh_CN",
    "cp950": "zh_TW",
    "koi8_r": "ru",
    "euc_jp": "ja",
    "iso8859_2": "pl cs",
    "iso8859_7": "el",
    "mac_roman": "fr de",
    "cp850": "fr de",
    "cp866": "ru",
}
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le")
SIZES = (100, 300, 1000, 5000, 30_000)
NAMES = ["café", "Müller", "São Paulo", "£5", "Zoë", "20°", "Björk", "fiancée", "Muñoz", "© BBC"]
# A heading, and the line for sentence n.
LAYOUTS = {
    "subtitles": ("", "{n}\n00:{m:02}:{s:02},000 --> 00:{m:02}:{s:02},900\n{text}\n\n"),
    "catalogue": ("file;title\n", "reel_{n:04}.mp4;{text}\n"),
    "topics": ("", "5{n:02} {text}\n"),
}
RIVALS = {
    "chardet": lambda module, data: module.detect(data, prefer_superset=True)["encoding"],
    "charset_normalizer": lambda module, data: module.detect(data)["encoding"],
    "chardetng_py": lambda module, data: module.detect(data, allow_utf8=True),
    "cchardet": lambda module, data: module.detect(data)["encoding"],
    "bytesense": lambda module, data: module.from_bytes(data).encoding,
}


def messages(locales, language, half):
    """Plain sentences. Each belongs to one half, whatever the machine."""
    found = set()
    for path in (locales / language / "LC_MESSAGES").glob("*.mo"):
        if re.match("gtk|glib|gdk|gsettings|PackageKit|software|system-config", path.name):
            with path.open("rb") as file:
                found.update(gettext.GNUTranslations(file)._catalog.values())
    plain = (text for text in found if re.fullmatch(r"[^%_<>{}\ufeff\n\r\t/=]{12,90}", text))
    if language == "ro":  # the code pages have only the letters with a cedilla
        plain = (text.translate(str.maketrans("șțȘȚ", "şţŞŢ")) for text in plain)
    return sorted(text for text in plain if zlib.crc32(text.encode()) % 2 == half)


def typed(sentences, layout, size, encoding, rng):
    text, line = LAYOUTS[layout]
    for n in range(1, size):
        text += line.format(n=n, m=n // 60, s=n % 60, text=rng.choice(sentences))
        if len(text) >= size and not text.isascii():
            break
    return text


def files(args):
    """Each file's kind, size, text and bytes."""
    rng, half = random.Random(args.split), args.split == "test"
    talks = [json.loads(line) for line in (args.data / "talks" / "docs.jsonl").open()][half::2]
    spoken = {}
    for encoding, languages in CODE_PAGES.items():
        kind = (
            "Windows code pages" if re.match(r"cp(12|9|87)|gbk", encoding) else "other code pages"
        )
        for language in languages.split():
            spoken[language] = spoken.get(language) or messages(args.locales, language, half)
            fit = [
                s for s in spoken[language] if s.encode(encoding, "ignore").decode(encoding) == s
            ]
            for layout in LAYOUTS if fit else ():
                for size in SIZES:
                    for _ in range(args.repeats if size <= 1000 else 1):
                        text = typed(fit, layout, size, encoding, rng)
                        yield kind, size, text, text.encode(encoding)
            accented = sorted(
                {
                    word
                    for s in fit
                    for word in s.split()
                    if word[3:12] and not word[12:] and not word.isascii()
                }
            )
            for layout in (
                list(LAYOUTS) * args.repeats if accented and encoding[:4] == "cp12" else ()
            ):
                heading, line = LAYOUTS[layout]
                words = ["A day at the sea", " ".join(rng.sample(accented, rng.randint(1, 2)))]
                text = heading + "".join(
                    line.format(n=n, m=0, s=n, text=w) for n, w in enumerate(words)
                )
                script = "Western" if encoding == "cp1252" else "other"
                yield f"a word or two, {script}", 100, text, text.encode(encoding)
    for language in ("de", "pl", "ru", "ja", "th", "zh_CN"):
        for layout in LAYOUTS if spoken[language] else ():
            for size in SIZES:
                text = typed(spoken[language], layout, size, "utf-8", rng)
                for encoding in UNICODE:
                    yield "UTF-8, 16 and 32", size, text, text.encode(encoding)
                head, tail = text[: len(text) // 2], text[len(text) // 2 :]
                data = head.encode() + rng.choice([b"\xe9", b"\x92", b"\xa0"]) + tail.encode()
                yield "UTF-8 with a stray byte", size, (head, tail), data
    for number, talk in enumerate(talks[:96]):
        plain = talk["transcript"].encode("ascii", "ignore").decode()
        lines = re.split(r"(?<=[.?!]) +", " ".join(plain.split()))
        layout, size = list(LAYOUTS)[number % 3], SIZES[number % 5]
        curly = [line.replace("'", "\u2019") for line in lines]
        text = typed(curly, "subtitles", size, "cp1252", rng)
        yield "English, curly apostrophes", size, text, text.encode("cp1252")
        text = typed([*lines, "\xe9"], layout, size, "cp1252", rng)[:size].replace("\xe9", "")
        text = f" {rng.choice(NAMES)} ".join(text.rsplit(" ", 1))
        yield "English, one accent", size, text, text.encode("cp1252")


def ours(data):
    warnings = []
    try:
        return decode(data, Path("file"), warnings.append), bool(warnings)
    except UserError:
        return "", True


def rival(name):
    def read(data):
        try:
            return data.decode(RIVALS[name](import_module(name), data), "replace"), False
        except (TypeError, LookupError):
            return "", True

    return read


def is_right(found, text):
    """A stray byte may become any one character."""
    found = found.removeprefix("\ufeff")
    if isinstance(text, str):
        return found == text
    return found.startswith(text[0]) and found[len(text[0]) + 1 :] == text[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--locales", type=Path, default=Path("/usr/share/locale"))
    parser.add_argument("--split", choices=("tune", "test"), default="test")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    readers = {"shotdex": ours} | {name: rival(name) for name in RIVALS if find_spec(name)}
    counts = defaultdict(Counter)
    for kind, size, text, data in files(args):
        rows = [counts[kind], counts[f"all of about {size:,} characters"], counts["all"]]
        outcomes = ["files"]
        for name, read in readers.items():
            found, told = read(data)
            right = is_right(found, text)
            outcomes += [name] * right
            if name == "shotdex" and right == told:
                outcomes.append("right, with a warning" if right else "silently wrong")
        for row in rows:
            row.update(outcomes)
    columns = ["files", *readers, "silently wrong", "right, with a warning"]
    print("", *columns, sep="\t")
    for label, row in sorted(
        counts.items(), key=lambda item: (item[0] == "all", "about" in item[0])
    ):
        print(label, *(row[column] for column in columns), sep="\t")


if __name__ == "__main__":
    main()

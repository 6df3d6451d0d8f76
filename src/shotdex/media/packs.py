"""The five-byte packs in which DV and AVCHD camcorders store time code, date and maker."""

import re

import av
from av.video.stream import VideoStream

TIME_CODE = 0x13

_DV_DATE, _DV_TIME = 0x62, 0x63
_AVCHD_MONTH, _AVCHD_DAY, _AVCHD_MAKER, _AVCHD_MODEL = 0x18, 0x19, 0xE0, (0xE4, 0xE5, 0xE6)
_AVCHD_MAKERS = {0x0103: "Panasonic", 0x0108: "Sony", 0x1011: "Canon", 0x1104: "JVC"}
_AVCHD_MARK = re.compile(
    re.escape(bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66")) + b"MDPM(.)(.{0,2000})", re.DOTALL
)
# A DV frame is sequences of 150 blocks of 80 bytes: a header, two of subcode, three about video.
_DV_SEQUENCE = 150 * 80
_DV_PLACES = [
    *(80 * block + 6 + 8 * n for block in (1, 2) for n in range(6)),
    *(80 * block + 3 + 5 * n for block in (3, 4, 5) for n in range(15)),
]

Packs = dict[int, bytes]


def read_packs(stream: VideoStream, packet: av.Packet | None) -> Packs:
    """The four bytes of each kind of pack that a picture's packet has filled in."""
    codec, data, places = stream.codec_context.name, bytes(packet or b""), []
    if codec == "dvvideo":
        places = [s + at for s in range(0, len(data), _DV_SEQUENCE) for at in _DV_PLACES]
    elif codec == "h264" and (found := _AVCHD_MARK.search(data)):
        data, places = found[2].replace(b"\0\0\3", b"\0\0"), [5 * n for n in range(found[1][0])]
    packs = (data[at : at + 5] for at in reversed(places))
    return {pack[0]: pack[1:] for pack in packs if len(pack) == 5 and pack[1:] != b"\xff" * 4}


def date_in(packs: Packs) -> str:
    """In ISO 8601 if the packs are sound. Their digits are binary-coded decimal."""
    if (month := packs.get(_AVCHD_MONTH)) and (day := packs.get(_AVCHD_DAY)):
        return f"{month[1:3].hex()}-{month[3]:02x}-{day[0]:02x}T{day[1:].hex(':')}"
    if not (date := packs.get(_DV_DATE)):
        return ""
    century = 19 if date[3] >= 0x70 else 20
    text = f"{century}{date[3]:02x}-{date[2] & 0x1F:02x}-{date[1] & 0x3F:02x}"
    if time := packs.get(_DV_TIME):
        text += f"T{time[3] & 0x3F:02x}:{time[2] & 0x7F:02x}:{time[1] & 0x7F:02x}"
    return text


def camera_in(packs: Packs) -> tuple[str, str]:
    """The make and the model."""
    make = _AVCHD_MAKERS.get(int.from_bytes(packs.get(_AVCHD_MAKER, b"")[:2]), "")
    model = b"".join(packs.get(kind, b"") for kind in _AVCHD_MODEL if make == "Sony")
    return make, model.decode("ascii", "ignore")

"""When a file was recorded and with what, as its camera or recorder wrote it down."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from av.container import InputContainer

from shotdex.media.boxes import whole_file
from shotdex.media.container import path_of, tags_of
from shotdex.media.dates import best_date, iso_date
from shotdex.media.packs import Packs, camera_in, date_in
from shotdex.media.still import exif_tags

# The most trusted first. The later ones are also written by programs that only copy a file.
_LOCAL_DATES = ("date_recorded", "creationdate", "date")
_STORING_DATES = ("creation_time", "modification_date")

_MAKES_AND_MODELS = (
    ("com.apple.quicktime.make", "com.apple.quicktime.model"),
    ("com.android.manufacturer", "com.android.model"),
    ("com.apple.proapps.manufacturer", "com.apple.proapps.modelname"),
    ("com.apple.proapps.manufacturer", "com.apple.proapps.cameraname"),
    ("make", "com.blackmagic-design.camera.cameratype"),
    ("make", "com.arri.camera.cameramodel"),
    ("make", "com.xiaomi.product.marketname"),
    ("make", "model"),
    ("maker", "model"),
    ("make", "camera"),
)
# Other tags name a muxer or an editor as often as a camera, so they count only with such a name.
_MAKERS = (
    "Aaton ARRI Atomos Autel Blackmagic Canon Casio DJI Fujifilm Garmin GoPro Insta360 JVC Kodak "
    "Leica Marantz Nagra Nikon Olympus Panasonic Parrot Pentax Ricoh Roland Sanyo Sony Tascam "
    "Tentacle Zaxcom Zoom"
)
_MAKER = re.compile(rf"\W*((?i:{'|'.join(_MAKERS.split())}|Sound ?Dev(?:ices)?|MixPre))(?![a-z])")
_SOFTWARE = re.compile(r"vegas|catalyst|resolve|sound forge|studio|quik|converter", re.IGNORECASE)
_CODING = re.compile(r"\W*(AVC|AAC|H\.?26\d|HEVC|MVI|TCD|MET|SOS|encoder|video\b).*", re.IGNORECASE)
_BRANDS = {"XAVC": "Sony", "CAEP": "Canon", "niko": "Nikon", "pana": "Panasonic"}
_COMPANY = re.compile(r",? (imaging|optical|corp|co\b|inc\b|company|electronics).*", re.IGNORECASE)
_PLACEHOLDERS = ("", "unknown", "none", "n/a")
_LONGEST_NAME = 80

# What makers put in QuickTime boxes of their own: Canon, GoPro, DJI, Samsung, Nikon and Sony.
_PRIVATE_MODELS = (
    ("", rb"CNMN([ -~]+)"),
    ("GoPro", rb"MINFc...([ -~]+)"),
    ("", rb"\xa9mdl....([ -~]+)"),
    ("Samsung", rb"mdln([ -~]+)"),
    ("", rb"NCTG.{,40}?NIKON CORPORATION.{,20}?(NIKON [ -~]+)"),
    ("Sony", rb'<Device manufacturer="Sony" modelName="([^"]+)"'),
)
_PRIVATE_DATE = re.compile(rb'<CreationDate value="([^"]+)"')
_MAKE, _MODEL, _CHANGED = 0x010F, 0x0110, 0x0132
_EXIF_DATES_AND_ZONES = ((0x9003, 0x9011), (0x9004, 0x9012))
_XMP_DATE = re.compile(rb"(?:DateTimeOriginal|DateCreated|CreateDate)(?:=[\"']|>)([^\"'<]+)")


class Origin(NamedTuple):
    """As `MediaInfo` has them."""

    recorded: str = ""
    camera: str = ""


def stream_origin(container: InputContainer, packs: Packs) -> Origin:
    """Of a video or a sound file. `packs` are those of its first picture."""
    tags = tags_of(*reversed(list(container.streams)), container)
    private = _private_boxes(container)
    _, has_photo, photo = private.partition(b"Exif\0\0")  # a thumbnail, as still cameras add one
    of_photo = photo_origin(exif_tags(photo)) if has_photo else Origin()
    dates = [
        tags.get("com.apple.quicktime.creationdate", ""),
        *(date.decode("latin-1") for date in _PRIVATE_DATE.findall(private)),
        of_photo.recorded,
        date_in(packs),
        *_tagged_dates(tags),
    ]
    cameras = [
        *(_name(tags.get(a, ""), tags[b]) for a, b in _MAKES_AND_MODELS if b in tags),
        of_photo.camera,
        *(
            _name(make, found[1].decode("latin-1"))
            for make, pattern in _PRIVATE_MODELS
            if (found := re.search(pattern, private, re.DOTALL))
        ),
        _name(*camera_in(packs)),
        *(_name(tags.get(make, "")) for make, _ in _MAKES_AND_MODELS),
    ]
    camera, hint = next(filter(None, cameras), ""), next(_hinted_cameras(container, tags), "")
    if not _MAKER.match(camera) and (maker := _MAKER.match(hint)):  # a drone's model is "FC220"
        return Origin(best_date(dates), _name(maker[1], camera) if camera else hint)
    return Origin(best_date(dates), camera or hint)


def photo_origin(exif: Mapping[int, object], xmp: object = None) -> Origin:
    in_xmp = _XMP_DATE.findall(xmp) if isinstance(xmp, bytes) else []
    dates = [
        *(_text(exif.get(date)) + _text(exif.get(zone)) for date, zone in _EXIF_DATES_AND_ZONES),
        *(date.decode("latin-1") for date in in_xmp),
        _text(exif.get(_CHANGED)),
    ]
    return Origin(best_date(dates), _name(_text(exif.get(_MAKE)), _text(exif.get(_MODEL))))


def _private_boxes(container: InputContainer) -> bytes:
    if not container.format.name.startswith("mov"):
        return b""
    with whole_file(path_of(container)) as file:
        places = ([b"moov", b"udta"], [b"moov", b"uuid"], [b"meta"])
        found = b"\0".join(box.read() for at in places for box in islice(file.find(*at), 4))
        # The list of tags may hold cover art, whose EXIF is about another picture.
        return found.replace(file.content(b"moov", b"udta", b"meta"), b"")


def _tagged_dates(tags: Mapping[str, str]) -> Iterator[str]:
    # Broadcast WAV has the day in one tag, and the time of day in another.
    for day, time in (("origination_date", "origination_time"), ("date", "creation_time")):
        if re.fullmatch(r"\d\d\D\d\d\D\d\d", tags.get(time, "")):
            yield f"{tags.get(day, '')}T{re.sub(r'[^0-9]', ':', tags[time])}"
    yield from (tags.get(key, "") for key in (*_LOCAL_DATES, "origination_date"))
    for key in _STORING_DATES:
        yield _in_zone(iso_date(tags.get(key, "")), tags.get("com.samsung.android.utc_offset", ""))


def _in_zone(time: str, zone: str) -> str:
    with suppress(ValueError, OverflowError):
        if time.endswith("+00:00"):
            local = datetime.strptime(zone, "%z").tzinfo
            return datetime.fromisoformat(time).astimezone(local).isoformat()
    return time


def _hinted_cameras(container: InputContainer, tags: Mapping[str, str]) -> Iterator[str]:
    """From MXF's identification, BWF's originator, and the names of encoders and handlers."""
    hints = [
        _name(tags.get("company_name", ""), tags.get("product_name", "")),
        *(tags.get(key, "") for key in ("originator", "encoded_by", "encoder", "software")),
        *(
            tags_of(s).get(key, "")
            for key in ("encoder", "handler_name")
            for s in container.streams
        ),
    ]
    for hint in hints:
        if (found := _MAKER.match(hint)) and not _SOFTWARE.search(hint):
            yield _name(found[1] + _CODING.sub("", hint[found.end() :]))
    brands = tags.get("major_brand", "") + tags.get("compatible_brands", "")
    yield from (maker for brand, maker in _BRANDS.items() if brand in brands)
    if "com.android.version" in tags:
        yield "Android"


def _name(make: str, model: str = "") -> str:
    """The make once, without its legal form."""
    make, model = (_text(part) for part in (make, model))
    make = _COMPANY.sub("", make)
    is_repeated = bool(make) and make.split()[0].lower() in model.lower()
    return (model if is_repeated else f"{make} {model}").strip()[:_LONGEST_NAME]


def _text(value: object) -> str:
    """One line of printable text, or nothing."""
    text = value.partition("\0")[0] if isinstance(value, str) else ""
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return "" if text.lower() in _PLACEHOLDERS else text

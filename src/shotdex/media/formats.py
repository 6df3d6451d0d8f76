"""Which files count as media, and how they are opened."""

import re
from pathlib import Path

STILL_SUFFIXES = frozenset(
    ".jpg .jpeg .jfif .png .bmp .tif .tiff .webp .avif .heic .heif .jp2 .ppm .pgm".split()  # noqa: SIM905
)
STREAM_SUFFIXES = frozenset(
    """.mp4 .m4v .mov .qt .3gp .3g2 .f4v .mkv .webm .avi .divx .wmv .asf .flv .mpg .mpeg .mpe .m1v
    .m2v .vob .ts .mts .m2ts .m2t .mxf .gxf .dv .ogv .ogm .rm .rmvb .wtv .nut .y4m .ivf .gif
    .h264 .264 .h265 .hevc .mjpeg .mp3 .mp2 .wav .flac .ogg .oga .opus .m4a .m4b .aac .ac3 .wma
    .aif .aiff .mka .amr .caf""".split()  # noqa: SIM905
)

# Containers with a firm signature: a file is taken as one of these whatever its name.
SIGNED_CONTAINERS = "mov,matroska,avi,asf,flv,mpegts,mpeg,mxf,gxf,ogg,rm,wtv,nut"
# Playlists and concat lists are left out, since they would make us open other files or URLs.
CONTAINERS = SIGNED_CONTAINERS + (
    ",mpegvideo,m4v,h264,hevc,dv,yuv4mpegpipe,ivf,gif,apng,mjpeg,jpeg_pipe"
    ",mp3,wav,w64,flac,aac,ac3,eac3,aiff,amr,caf"
)

# What browsers and download tools put after the name of a file that is still arriving.
_UNFINISHED = re.compile(
    r"\.(part(-frag\d+)?|partial|filepart|(cr|op)?download|!qb|!ut)$", re.IGNORECASE
)

SEQUENCE_NUMBER = re.compile(r"%\d*d")
SEQUENCE_CODECS = {
    **{f".{name}": name for name in ("png", "tiff", "dpx", "exr", "bmp", "webp")},
    **{".jpg": "mjpeg", ".jpeg": "mjpeg", ".tif": "tiff", ".tga": "targa", ".jp2": "jpeg2000"},
}


def names_sequence(path: Path) -> bool:
    """Whether a name has the form `frame%04d.png`. A file may have such a name too."""
    return path.suffix.lower() in SEQUENCE_CODECS and bool(SEQUENCE_NUMBER.search(path.name))


def is_still(path: Path) -> bool:
    return path.suffix.lower() in STILL_SUFFIXES


def is_unfinished_download(path: Path) -> bool:
    """Safari keeps one under its own name, in a folder such as film.mp4.download."""
    return bool(_UNFINISHED.search(path.name)) or path.parent.name == f"{path.name}.download"


def has_media_name(path: Path) -> bool:
    return is_still(path) or path.suffix.lower() in STREAM_SUFFIXES

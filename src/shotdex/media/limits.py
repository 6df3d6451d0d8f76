"""What a media file may claim. All lie above real use, and bound what one file can cost."""

from shotdex.errors import MediaError

MAX_VIDEO_PIXELS = 8192 * 8192
VIDEO_SIZE_IN_WORDS = f"{MAX_VIDEO_PIXELS // 10**6} megapixels"
MAX_STILL_PIXELS = 260_000_000
MAX_HOURS = 1000
SAMPLE_RATES, MAX_CHANNELS = range(1000, 3_072_001), 64


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_VIDEO_PIXELS:
        raise MediaError(f"{width}x{height} is past the limit of {VIDEO_SIZE_IN_WORDS}")


def check_seconds(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise MediaError(f"longer than the limit of {MAX_HOURS:,} hours")


def is_usable_sound(sample_rate: int, channels: int) -> bool:
    return sample_rate in SAMPLE_RATES and 0 < channels <= MAX_CHANNELS

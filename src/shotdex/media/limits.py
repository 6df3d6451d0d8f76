"""What a media file may claim. All lie above real use, and bound what one file can cost."""

from shotdex.errors import MediaError

MAX_VIDEO_PIXELS = 8192 * 8192
MAX_STILL_PIXELS = 260_000_000
MAX_HOURS = 1000
MAX_SAMPLE_RATE, MIN_SAMPLE_RATE, MAX_CHANNELS = 3_072_000, 1000, 64

TOO_MANY_PIXELS = f"its pictures are past the limit of {MAX_VIDEO_PIXELS // 10**6} megapixels"


def check_seconds(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise MediaError(f"longer than the limit of {MAX_HOURS} hours")

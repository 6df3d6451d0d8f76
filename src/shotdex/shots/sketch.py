"""The 3 kB summary of a frame from which shot boundaries are found."""

import cv2
import numpy as np

from shotdex.media.frame import sample

WIDTH, HEIGHT = 64, 32
# Laid out like a 4:2:0 picture: luma on top, the two chroma planes side by side below it.
SHAPE = (HEIGHT * 3 // 2, WIDTH)


def sketch(y: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Shrink a frame's planes, at a cost that hardly depends on their size."""
    out = np.empty(SHAPE, np.uint8)
    luma, blue, red = planes(out)
    luma[:] = halve(halve(sample(y, (4 * WIDTH, 4 * HEIGHT))))
    blue[:] = halve(sample(u, (WIDTH, HEIGHT)))
    red[:] = halve(sample(v, (WIDTH, HEIGHT)))
    return out


def planes(sketches: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Views of the Y, U and V planes of one sketch or a stack of them."""
    chroma = sketches[..., HEIGHT:, :]
    return sketches[..., :HEIGHT, :], chroma[..., : WIDTH // 2], chroma[..., WIDTH // 2 :]


def halve(pictures: np.ndarray) -> np.ndarray:
    """Average 2x2 cells of the last two axes; a stack is resized as one tall picture."""
    *stack, height, width = pictures.shape
    tall = pictures.reshape(-1, width)
    small = cv2.resize(tall, (width // 2, len(tall) // 2), interpolation=cv2.INTER_AREA)
    return small.reshape(*stack, height // 2, width // 2)


def is_blank(sketches: np.ndarray) -> np.ndarray:
    """Which of a stack are plain black or white, but for a speck or a watermark near the edge."""
    luma = halve(planes(sketches)[0]).astype(np.int32)
    ranked = np.sort(luma.reshape(len(sketches), -1), axis=1)
    marked = np.ptp(luma[:, 3:-3, 4:-4], axis=(1, 2)) <= 3
    low = np.where(marked, ranked[:, 72], ranked[:, 8])
    high = np.where(marked, ranked[:, -72], ranked[:, -8])
    chroma = sketches[:, HEIGHT::4, ::4].astype(np.int16)
    colourless = np.abs(chroma - 128).mean(axis=(1, 2)) < 10
    return colourless & (high - low <= 3) & ((high <= 36) | (low >= 225))


def shared_background(first: np.ndarray, second: np.ndarray) -> float:
    """Of the blocks with detail in either luma plane, the share whose detail is the same."""
    # The mixed derivative is blind to the straight edges of bars and banners.
    detail = np.stack([cv2.Sobel(plane, cv2.CV_32F, 1, 1) for plane in (first, second)])
    # Logos and captions outlast a dissolve, so the top eighth and bottom quarter do not count.
    blocks = detail.reshape(2, HEIGHT // 4, 4, WIDTH // 4, 4)[:, 1:-2]
    energy = np.square(blocks).mean(axis=(2, 4))
    agreement = blocks.prod(axis=0).mean(axis=(1, 3)) / np.sqrt(energy.prod(axis=0) + 1e-6)
    detailed = energy.max(axis=0) > 2
    return float((agreement[detailed] > 0.7).mean()) if detailed.any() else 0.0

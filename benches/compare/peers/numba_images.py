"""numba_images.py image | shader | frames PHOTO: those scenes on Numba, with OpenCV for the files.

Numba compiles before the clock starts. Frames go to the working folder.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

import cv2
import numba
import numpy as np
from numba_kernels import CHANNELS, HEIGHT, ROW, SUBSTEP, WIDTH, Plane, accelerate, move, quantise, rings
from numpy.typing import NDArray
from stopwatch import report, typical

FRAMES = 60
PROBE_Y, PROBE_X = 500, 1000


def blank() -> Plane:
    return np.zeros((HEIGHT, ROW), np.float32)


def pattern(amplitudes: list[float]) -> Plane:
    """The scenes' standing wave, with an amplitude for each channel."""
    wave = np.outer(np.cos(0.03 * np.arange(HEIGHT)), np.cos(0.05 * np.arange(WIDTH)))
    return np.multiply.outer(wave, amplitudes).astype(np.float32).reshape(HEIGHT, ROW)


def probe(plane: Plane, channel: int = 0) -> float:
    return float(plane[PROBE_Y, CHANNELS * PROBE_X + channel])


def advance(offsets: Plane, speeds: Plane, frame: int) -> None:
    """One frame of two leapfrog substeps. The very first push is halved, which puts the speeds half a step ahead."""
    for push in (SUBSTEP if frame else np.float32(SUBSTEP / 2), SUBSTEP):
        accelerate(offsets, speeds, push)
        move(offsets, speeds)


def to_pixels(rest: Plane, offsets: Plane) -> NDArray[np.uint8]:
    # A new array each time, since the last one may still be waiting for its encoder.
    pixels = np.empty((HEIGHT, ROW), np.uint8)
    quantise(rest, offsets, pixels)
    return pixels.reshape(HEIGHT, WIDTH, CHANNELS)


def image() -> None:
    advance(blank(), blank(), 0)
    offsets, speeds = pattern([0.1] * CHANNELS), blank()
    ms = typical(FRAMES, lambda frame: advance(offsets, speeds, frame))
    report(ms=ms, red=0.5 + probe(offsets))


def shader() -> None:
    canvas = blank()
    rings(canvas, np.float32(0))
    ms = typical(11, lambda phase: rings(canvas, np.float32(phase)))
    report(ms=ms, red=probe(canvas))


def frames(photo: str) -> None:
    # One frame to a thread is the way to encode in parallel; OpenCV's own threads would only compete.
    cv2.setNumThreads(1)
    bgra = cv2.cvtColor(cv2.imread(photo), cv2.COLOR_BGR2BGRA)
    rest = (bgra / np.float32(255)).reshape(HEIGHT, ROW)
    offsets, speeds = pattern([0] * CHANNELS), pattern([0.5, 0.5, 0.5, 0])
    advance(blank(), blank(), 0)
    to_pixels(rest, offsets)

    began = perf_counter()
    with ThreadPoolExecutor(numba.get_num_threads()) as encoders:
        for frame in range(FRAMES):
            advance(offsets, speeds, frame)
            encoders.submit(cv2.imwrite, f"frame_{frame:05}.png", to_pixels(rest, offsets))
    ms = 1000 * (perf_counter() - began) / FRAMES
    report(ms=ms, red=probe(rest + offsets, channel=2))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["image"]:
            image()
        case ["shader"]:
            shader()
        case ["frames", path]:
            frames(path)
        case _:
            sys.exit(__doc__)

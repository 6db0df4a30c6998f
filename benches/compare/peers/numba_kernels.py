"""Numba loops over a 1080p image of four channels.

A row is one flat run of float32, and every constant is float32 too, so that the loops fill whole vector registers.
The environment variable NUMBA_NUM_THREADS sets the threads.
"""

import numba
import numpy as np
from numba import float32, prange
from numpy.typing import NDArray

WIDTH, HEIGHT, CHANNELS = 1920, 1080, 4
ROW = WIDTH * CHANNELS

# simrun's defaults for an image.
SUBSTEP = np.float32(1 / 120)
STIFFNESS, DAMPING, TENSION = np.float32(10), np.float32(1), np.float32(3600)

Plane = NDArray[np.float32]

# On one thread, a serial build saves the cost of handing out work.
kernel = numba.njit(fastmath=True, parallel=numba.config.NUMBA_NUM_THREADS > 1)


@numba.njit(fastmath=True, inline="always")
def acceleration(offset: float, neighbours: float, speed: float) -> float:
    return TENSION * (neighbours - float32(4) * offset) - STIFFNESS * offset - DAMPING * speed


@kernel
def accelerate(offsets: Plane, speeds: Plane, seconds: float) -> None:
    """Applies the springs. At the border, which is free, a pixel stands in for its missing neighbour."""
    for index in prange(HEIGHT):
        y = np.int64(index)  # A parallel index is unsigned, and y - 1 would become a float.
        above, here, below = offsets[max(0, y - 1)], offsets[y], offsets[min(HEIGHT - 1, y + 1)]
        speed = speeds[y]
        # The end pixels are done apart, to keep branches out of the long loop.
        for first in range(CHANNELS):
            for k, inner in ((first, first + CHANNELS), (ROW - 1 - first, ROW - 1 - first - CHANNELS)):
                speed[k] += seconds * acceleration(here[k], above[k] + below[k] + here[k] + here[inner], speed[k])
        for k in range(CHANNELS, ROW - CHANNELS):
            neighbours = above[k] + below[k] + here[k - CHANNELS] + here[k + CHANNELS]
            speed[k] += seconds * acceleration(here[k], neighbours, speed[k])


@kernel
def move(offsets: Plane, speeds: Plane) -> None:
    for y in prange(HEIGHT):
        for k in range(ROW):
            offsets[y, k] += SUBSTEP * speeds[y, k]


@kernel
def quantise(rest: Plane, offsets: Plane, pixels: NDArray[np.uint8]) -> None:
    for y in prange(HEIGHT):
        for k in range(ROW):
            level = min(max(rest[y, k] + offsets[y, k], float32(0)), float32(1))
            pixels[y, k] = np.uint8(float32(255) * level + float32(0.5))


@kernel
def rings(canvas: Plane, phase: float) -> None:
    for y in prange(HEIGHT):
        for x in range(WIDTH):
            reach = np.sqrt(float32((x - WIDTH // 2) ** 2 + (y - HEIGHT // 2) ** 2))
            wave = np.sin(float32(0.05) * reach - phase) * np.exp(float32(-0.002) * reach)
            level = float32(0.5) + float32(0.4) * wave
            for channel in range(3):
                canvas[y, CHANNELS * x + channel] = level

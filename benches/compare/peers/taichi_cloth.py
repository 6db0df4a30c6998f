"""taichi_cloth.py THREADS: cloth.rhai on Taichi's CPU back end, by semi-implicit Euler steps.

Each vertex sums its own eight springs. That does every spring twice, but needs no list of edges and no atomic adds.
"""

import math
import sys

import numpy as np
import taichi as ti
from stopwatch import report, typical

SIDE = 128
SPACING = 1 / (SIDE - 1)
VERTEX_MASS = 1 / SIDE**2
STIFFNESS, DAMPING, GRAVITY = 200.0, 2.0, 9.81
FRAMES, SUBSTEPS = 120, 64
DT = 1 / (60 * SUBSTEPS)

# The step in rows and columns to each neighbour, and the rest length of the spring to it.
SPRINGS = [(j, i, SPACING * math.hypot(j, i)) for j in (-1, 0, 1) for i in (-1, 0, 1) if j or i]

ti.init(arch=ti.cpu, cpu_max_num_threads=int(sys.argv[1]), offline_cache=False)
positions = ti.Vector.field(3, ti.f32, SIDE * SIDE)
velocities = ti.Vector.field(3, ti.f32, SIDE * SIDE)


@ti.func
def stretch_at(vertex):
    """The sum of the extensions of a vertex's springs, as a vector."""
    row, column = vertex // SIDE, vertex % SIDE
    total = ti.Vector.zero(ti.f32, 3)
    for j, i, rest in ti.static(SPRINGS):
        if 0 <= row + j < SIDE and 0 <= column + i < SIDE:
            span = positions[vertex + (j * SIDE + i)] - positions[vertex]
            total += (1 - rest / span.norm()) * span
    return total


# Both passes share a kernel, since each launch from Python has a cost. Plain assignments keep them free of atomics.
@ti.kernel
def substep():
    for vertex in positions:
        velocities[vertex] = velocities[vertex] + (DT * STIFFNESS / VERTEX_MASS) * stretch_at(vertex)
    for vertex in positions:
        velocity = (1 / (1 + DAMPING * DT)) * (velocities[vertex] - ti.Vector([0.0, GRAVITY * DT, 0.0]))
        if vertex == 0 or vertex == SIDE - 1:
            velocity = ti.Vector.zero(ti.f32, 3)
        velocities[vertex] = velocity
        positions[vertex] = positions[vertex] + DT * velocity


def advance(_frame: int) -> None:
    for _ in range(SUBSTEPS):
        substep()


def main() -> None:
    level = [(SPACING * column, 0, SPACING * row) for row in range(SIDE) for column in range(SIDE)]
    positions.from_numpy(np.array(level, np.float32))
    # Compiling falls in the first frame, which the median passes over.
    ms = typical(FRAMES, advance)
    report(ms=ms, hang=-positions.to_numpy()[:, 1].min())


if __name__ == "__main__":
    main()

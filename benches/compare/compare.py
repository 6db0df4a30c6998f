#!/usr/bin/env python3
"""Times simrun and its peers on the same scenes, in turn, and checks that the results agree.

The peers are installed on first use in $SIMRUN_PEERS, or else in simrun-compare under the user's cache folder.
The exit status is 1 if a result disagrees or a program fails.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import install

SCENES = Path(__file__).resolve().parent / "scenes"
FRAMES = 60

Command = list[str | Path]
# What a run found: "ms" for a frame, and the figures that describe its result.
Figures = dict[str, float]


def same_pixel(ours: Figures, theirs: Figures) -> bool:
    # About half a step of an 8-bit channel.
    return abs(ours["red"] - theirs["red"]) < 0.002


def same_frames(ours: Figures, theirs: Figures) -> bool:
    # Without the bound on size, skipping compression would win.
    complete = ours.get("files") == theirs.get("files") == FRAMES
    return complete and ours["megabytes"] < 1.25 * theirs["megabytes"] and same_pixel(ours, theirs)


def same_hang(ours: Figures, theirs: Figures) -> bool:
    return abs(ours["hang"] - theirs["hang"]) < 0.01


def pile_settled(ours: Figures, _theirs: Figures) -> bool:
    # No two engines build the same pile, so the bounds are fixed. Bodies that overlap would bring the height down.
    return 8.15 < ours["height"] < 8.45 and ours["speed"] < 0.02


def heap_settled(ours: Figures, theirs: Figures) -> bool:
    return abs(ours["height"] / theirs["height"] - 1) < 0.07 and ours["speed"] < 0.02


def pyramid_stands(ours: Figures, _theirs: Figures) -> bool:
    return ours["drift_mm"] < 10 and abs(ours["sag_mm"]) < 30


def energy_kept(ours: Figures, _theirs: Figures) -> bool:
    return abs(ours["energy_kept"] - 1) < 0.01 and ours.get("gap_mm", 0) < 1


def figures_lie_whole(ours: Figures, theirs: Figures) -> bool:
    return abs(ours["height"] / theirs["height"] - 1) < 0.1 and ours["gap_mm"] <= theirs["gap_mm"]


@dataclass(frozen=True)
class Case:
    peers: tuple[str, ...]
    agrees: Callable[[Figures, Figures], bool]
    threads: int = 1


CASES = {
    "image": Case(("Numba",), same_pixel),
    # Two threads, so that encoding can overlap the simulation on both sides.
    "frames": Case(("Numba+OpenCV",), same_frames, threads=2),
    "shader": Case(("Numba",), same_pixel),
    "cloth": Case(("Taichi",), same_hang),
    "pile": Case(("Rapier", "Box3D"), pile_settled),
    "hulls": Case(("Rapier", "Box3D"), heap_settled),
    "pyramid": Case(("Rapier", "Box3D"), pyramid_stands),
    "gas": Case(("Rapier",), energy_kept),
    "chains": Case(("Rapier",), energy_kept),
    "ragdolls": Case(("Rapier",), figures_lie_whole),
}


def simrun_command(simrun: Path, case: str, threads: int, photo: Path) -> Command:
    command: Command = [simrun, SCENES / f"{case}.rhai", "--threads", str(threads)]
    return [*command, "--set", f"photo={photo}", "--out", "."] if case == "frames" else command


def peer_command(peer: str, case: str, threads: int, photo: Path) -> Command:
    match peer:
        case "Numba":
            return [install.python(), install.PEERS / "numba_images.py", case]
        case "Numba+OpenCV":
            return [install.python(), install.PEERS / "numba_images.py", case, photo]
        case "Taichi":
            return [install.python(), install.PEERS / "taichi_cloth.py", str(threads)]
        case _:
            return [install.rigid(), peer.lower(), case, str(threads)]


def execute(command: Command, folder: Path, threads: int) -> str:
    environment = {**os.environ, "NUMBA_NUM_THREADS": str(threads)}
    return subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True, text=True).stdout


def measure(command: Command, threads: int) -> Figures:
    """Runs a program in an empty folder, and gathers the figures that it prints and the frames that it leaves."""
    with TemporaryDirectory(prefix="simrun-run-") as folder:
        began = perf_counter()
        output = execute(command, Path(folder), threads)
        seconds = perf_counter() - began
        sizes = [file.stat().st_size for file in Path(folder).glob("*.png")]
    # Taichi prints a banner first.
    figures: Figures = json.loads(output[output.rindex("{") :].splitlines()[0])
    # Only frames.rhai has no clock of its own. It is charged for starting and for reading the picture; its peer is not.
    figures.setdefault("ms", 1000 * seconds / FRAMES)
    if sizes:
        figures.update(files=len(sizes), megabytes=sum(sizes) / 1e6)
    return figures


def race(commands: dict[str, Command], rounds: int, threads: int) -> dict[str, list[Figures]]:
    """Lets the programs take turns, so that a busy spell of the machine slows them all."""
    runs: dict[str, list[Figures]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            runs[name].append(measure(command, threads))
    return runs


def median_ms(runs: list[Figures]) -> float:
    return median(run["ms"] for run in runs)


def print_row(name: str, runs: list[Figures]) -> None:
    outcome = ", ".join(f"{key} {value:.4g}" for key, value in sorted(runs[-1].items()) if key != "ms")
    print(f"  {name:<13}{median_ms(runs):9.3f} ms   {outcome}")


def conclude(case: Case, runs: dict[str, list[Figures]]) -> bool:
    """Prints how simrun did against the fastest peer, and returns whether the results agreed in every round."""
    fastest = min(case.peers, key=lambda peer: median_ms(runs[peer]))
    pairs = list(zip(runs["simrun"], runs[fastest]))
    ratio = median(theirs["ms"] / ours["ms"] for ours, theirs in pairs)
    agreed = all(case.agrees(ours, theirs) for ours, theirs in pairs)
    print(f"  simrun is {ratio:.2f} times as fast as {fastest}; the results {'agree' if agreed else 'DISAGREE'}")
    return agreed


def compare(name: str, options: argparse.Namespace, photo: Path) -> bool:
    case = CASES[name]
    threads = options.threads or case.threads
    commands = {"simrun": simrun_command(options.simrun, name, threads, photo)}
    commands.update({peer: peer_command(peer, name, threads, photo) for peer in case.peers})
    print(f"{name}, on {threads} thread{'s' if threads > 1 else ''}", flush=True)
    runs = race(commands, options.rounds, threads)
    for program, results in runs.items():
        print_row(program, results)
    return conclude(case, runs)


def program_path(text: str) -> Path:
    if found := shutil.which(text):
        return Path(found).resolve()
    raise argparse.ArgumentTypeError(f"{text} is not a program")


def case_name(text: str) -> str:
    if text not in CASES:
        raise argparse.ArgumentTypeError(f"{text} is not one of {', '.join(CASES)}")
    return text


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("simrun", metavar="SIMRUN", type=program_path, help="a release build of simrun")
    add("cases", metavar="CASE", nargs="*", type=case_name, default=[], help=f"{', '.join(CASES)} (default: all)")
    add("--rounds", metavar="N", type=count, default=3, help="runs of each program (default: 3)")
    add("--threads", metavar="N", type=count, help="threads of each program (default: 2 for frames, otherwise 1)")
    return parser.parse_intermixed_args()


def compare_all(options: argparse.Namespace) -> bool:
    names = options.cases or list(CASES)
    with TemporaryDirectory(prefix="simrun-photo-") as folder:
        if "frames" in names:
            execute([options.simrun, SCENES / "photo.rhai"], Path(folder), threads=1)
        verdicts = [compare(name, options, Path(folder) / "photo.png") for name in names]
    return all(verdicts)


def main() -> None:
    try:
        sys.exit(0 if compare_all(parse_options()) else 1)
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.stderr or ''}{' '.join(map(str, error.cmd))} failed with status {error.returncode}")
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()

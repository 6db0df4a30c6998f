"""Installs the peers on first use, outside the checkout."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

PEERS = Path(__file__).resolve().parent / "peers"

# The engines get every instruction that this processor has, and Box3D runs without its assertions.
NATIVE = {"RUSTFLAGS": "-C target-cpu=native", "CFLAGS": "-DNDEBUG -O3 -march=native"}


def folder() -> Path:
    if chosen := os.environ.get("SIMRUN_PEERS"):
        return Path(chosen).expanduser().resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "simrun-compare"


@cache
def python() -> Path:
    """An interpreter that has the packages of requirements.txt."""
    venv, wanted = folder() / "venv", PEERS / "requirements.txt"
    interpreter = venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    # Written last, so that an install that was cut short, or is out of date, is done again.
    installed = venv / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        print(f"Installing the Python peers in {venv}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([interpreter, "-m", "pip", "install", "--quiet", "--requirement", wanted], check=True)
        installed.write_text(wanted.read_text())
    return interpreter


@cache
def rigid() -> Path:
    """The program that runs Rapier and Box3D. Cargo decides whether it is up to date."""
    target = folder() / "target"
    program = target / "release" / ("rigid-peers.exe" if os.name == "nt" else "rigid-peers")
    if not program.exists():
        print(f"Building Rapier and Box3D in {target}, which takes a few minutes", file=sys.stderr)
    build = ["cargo", "build", "--release", "--locked", "--quiet", "--target-dir", str(target)]
    subprocess.run(build, cwd=PEERS / "rigid", env={**os.environ, **NATIVE}, check=True)
    return program

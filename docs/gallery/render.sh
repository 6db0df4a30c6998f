#!/usr/bin/env bash
# Renders the gallery from the scenes in scripts/, into the folder of this file.
#
#     docs/gallery/render.sh [SIMRUN [OPTION…]]
#     docs/gallery/render.sh target/release/simrun --threads 1
set -euo pipefail

simrun=${1:-simrun}
options=("${@:2}")
gallery=$(dirname "${BASH_SOURCE[0]}")

# render FILE FIRST LAST [EVERY [OPTION…]]: those frames of the scene that FILE is named after.
render() {
    "$simrun" "$gallery/../../scripts/${1%.*}.rhai" --out "$gallery/$1" --size 480x270 \
        --from "$2" --frames $(($3 + 1)) --every "${4:-1}" "${@:5}" ${options[@]+"${options[@]}"} > /dev/null
}

render wrecking_ball.gif 56 164 4 --rays
render title.png 228 228 1 --rays --samples 256
render still_life.png 59 59 1 --rays --samples 256
render flag.png 100 100 1 --rays
render boats.png 210 210 1 --rays
render pour.png 110 110 1 --rays --samples 128
render dam_break.png 132 132 1 --rays
render hourglass.png 90 90
render galaxies.png 385 385
render ripples.png 180 180
render dynamic_brush.png 340 340
render double_pendulum.png 900 900
render ink.png 250 250
render smoke.png 290 290
render wind_tunnel.png 520 520

# The laboratory's graph comes from the first script on its page, which writes a table into the working folder.
scratch=$(mktemp -d)
awk '/^```rhai/ { is_code = 1; next } is_code && /^```/ { exit } is_code' "$gallery/../laboratory.md" > "$scratch/scene.rhai"
command=$(realpath "$(command -v "$simrun")")
(cd "$scratch" && "$command" scene.rhai --plot glide.svg --size 900x560 > /dev/null)
mv "$scratch/glide.svg" "$gallery"
rm -r "$scratch"

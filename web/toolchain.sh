# shellcheck shell=bash
# Sourced from the repository's root. It makes sure that `cargo` can build for `$target`, and sets `$target_dir`.
target=wasm32-unknown-unknown
target_dir=${CARGO_TARGET_DIR:-$PWD/target}

has_target() {
    compgen -G "$(rustc --print target-libdir --target "$target")/libstd-*" >/dev/null
}

# Where rustup cannot fetch the target, conda-forge has a compiler with a matching standard library.
if ! has_target && ! rustup target add "$target"; then
    version=1.96.0
    toolchain=${SIMRUN_WASM_TOOLCHAIN:-${XDG_CACHE_HOME:-$HOME/.cache}/simrun/rust-$version-wasm}
    export PATH=$toolchain/bin:$PATH
    has_target || micromamba create --quiet --yes --prefix "$toolchain" --channel conda-forge \
        "rust=$version" "rust-std-$target=$version"
    hash -r
    # Two compilers that shared a folder would each rebuild the other's macros and build scripts.
    target_dir=$target_dir/wasm
fi
export CARGO_TARGET_DIR=$target_dir

# The memory is limited to MEMORY_LIMIT in engine/src/lib.rs, so that a script runs out of it before the browser does.
unset RUSTFLAGS
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128 -C link-arg=--max-memory=$((1 << 30)) -C link-arg=-zstack-size=$((4 << 20))"

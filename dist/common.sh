# shellcheck shell=bash
# What the scripts in this folder share.

die() {
  echo "error: $*" >&2
  exit 2
}

# Fails if Rust lacks the standard library for a target, and rustup cannot add it.
add_target() {
  [[ -d $(rustc --print target-libdir --target "$1") ]] || rustup target add "$1"
}

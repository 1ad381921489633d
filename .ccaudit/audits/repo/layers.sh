#!/usr/bin/env bash
# ---
# name: layers
# description: Each crate has a layer, and depends only on crates in the layers below it
# ---
set -euo pipefail

layer() {
  case $1 in
    sys) echo 0 ;;
    config) echo 1 ;;
    agent | detect | diagnostics | git | secrets) echo 2 ;;
    audit | checkpoint | guard | trail) echo 3 ;;
    testkit) echo 4 ;;
  esac
}

# The crates of ours that a manifest names, apart from those that only its tests need.
dependencies() {
  awk '
    /^\[/ { is_wanted = /dependencies/ && !/dev-dependencies/ }
    is_wanted && !/^#/ && match($0, /ccaudit-[a-z0-9_-]+/) { print substr($0, RSTART + 8, RLENGTH - 8) }
  ' "$1"
}

status=0
for manifest in crates/*/Cargo.toml; do
  crate=$(basename "$(dirname "$manifest")")
  own_layer=$(layer "$crate")
  if [[ -z $own_layer ]]; then
    echo "$manifest: $crate has no layer; give it one in this check and in docs/architecture.md"
    status=1
    continue
  fi
  for used in $(dependencies "$manifest"); do
    used_layer=$(layer "$used")
    if [[ -z $used_layer ]] || ((used_layer >= own_layer)); then
      echo "$manifest: $crate must not depend on $used; see docs/architecture.md"
      status=1
    fi
  done
done
exit "$status"

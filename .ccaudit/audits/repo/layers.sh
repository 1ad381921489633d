#!/usr/bin/env bash
# ---
# name: layers
# description: A crate depends only on crates in the layers below it
# ---
set -euo pipefail

layer() {
  case $1 in
    sys) echo 0 ;;
    config) echo 1 ;;
    agent | diagnostics | git | secrets) echo 2 ;;
    audit | guard | trail) echo 3 ;;
    *) echo 4 ;;
  esac
}

status=0
for manifest in crates/*/Cargo.toml; do
  crate=$(basename "$(dirname "$manifest")")
  while read -r used; do
    if (($(layer "$used") >= $(layer "$crate"))); then
      echo "$manifest: $crate must not depend on $used; see docs/architecture.md"
      status=1
    fi
  done < <(sed -n '/^\[dev-/q; s/^ccaudit-\([a-z]*\).*/\1/p' "$manifest")
done
exit "$status"

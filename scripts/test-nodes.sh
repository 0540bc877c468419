#!/usr/bin/env bash
# Runs the core and script tests, on the build in dist/, with each supported Node other than the one on PATH.
# Usage: scripts/test-nodes.sh [MAJOR…]
set -euo pipefail
cd "$(dirname "$0")/.."

[ $# -gt 0 ] || set -- 20 22 24 26
own=$(node -p 'parseInt(process.versions.node)')

install_node() {
  local major=$1 folder=$2
  if ! command -v micromamba >/dev/null; then
    echo "Node $major comes from conda-forge, and micromamba is not on PATH. Install micromamba, then run this again." >&2
    exit 1
  fi
  rm -rf "$folder"
  micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "nodejs=$major"
}

for major in "$@"; do
  [ "$major" != "$own" ] || continue
  folder="$HOME/.cache/txedit/node-$major"
  "$folder/bin/node" -e 0 2>/dev/null || install_node "$major" "$folder"
  echo "Node $("$folder/bin/node" --version)"
  PATH="$folder/bin:$PATH" node node_modules/vitest/vitest.mjs run test/core test/redirect
done

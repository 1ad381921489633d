name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt --no-self-update

      - if: runner.os == 'Linux'
        uses: actions/setup-node@v5
        with:
          node-version: 22
      - if: runner.os == 'Linux'
        run: .ci/run

      # The integration tests need GNU tools, and their helpers need Unix.
      - if: runner.os == 'macOS'
        run: |
          cargo clippy --workspace --all-targets --locked -- -D warnings
          cargo test --workspace --lib --locked
      - if: runner.os == 'Windows'
        run: cargo clippy --bin ccaudit --locked -- -D warnings

      - name: Smoke test
        run: |
          cargo build --bin ccaudit --locked
          scripts/smoke "target/debug/ccaudit${{ runner.os == 'Windows' && '.exe' || '' }}"

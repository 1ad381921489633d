# Attaches binaries and npm tarballs to a GitHub release. It publishes to no registry.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  package:
    strategy:
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025, extension: .exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      PLATFORM: ${{ matrix.platform }}
      EXTENSION: ${{ matrix.extension }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: scripts/package

      - name: Check the tag and the platform
        run: |
          name=$(node -p 'require("./npm/package.json").name.replace("@", "").replace("/", "-")')
          echo "TARBALL_NAME=$name" >>"$GITHUB_ENV"
          wanted=dist/$name-$PLATFORM-${GITHUB_REF_NAME#v}.tgz
          if [[ ! -f $wanted ]]; then
            echo "::error::There is no $wanted. The tag must match the version in Cargo.toml."
            exit 1
          fi
      - name: Check that the binary is static
        if: runner.os == 'Linux'
        run: file target/release/ccaudit | grep -E 'static(ally|-pie) linked'

      - name: Smoke-test the tarballs
        run: |
          prefix=$RUNNER_TEMP/prefix
          npm install --global --offline --prefix "$prefix" ./dist/*.tgz
          if [[ $RUNNER_OS == Windows ]]; then
            scripts/smoke "$(cygpath "$prefix")/ccaudit"
          else
            scripts/smoke "$prefix/bin/ccaudit"
          fi

      - name: Gather the files
        run: |
          cp "target/release/ccaudit$EXTENSION" "dist/ccaudit-$PLATFORM$EXTENSION"
          # Every runner writes the main package, and the release needs one.
          [[ $PLATFORM == linux-x64 ]] || rm "dist/$TARBALL_NAME-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist
          if-no-files-found: error

  release:
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Create the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- cc* >SHA256SUMS
          options=(--verify-tag --generate-notes)
          [[ $GITHUB_REF_NAME != *-* ]] || options+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" "${options[@]}" ./*

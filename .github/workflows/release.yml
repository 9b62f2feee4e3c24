# A tag such as v0.2.0 makes a draft release. A manual run only leaves the files as artifacts.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu on offer, because the binary needs that glibc or a newer one.
          - { os: ubuntu-22.04, platform: linux-x64, program: wikic }
          - { os: ubuntu-22.04-arm, platform: linux-arm64, program: wikic }
          - { os: macos-15-intel, platform: darwin-x64, program: wikic }
          - { os: macos-15, platform: darwin-arm64, program: wikic }
          - { os: windows-2025, platform: win32-x64, program: wikic.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      PLATFORM: ${{ matrix.platform }}
      PROGRAM: target/release/${{ matrix.program }}
      # Otherwise the binary would need Microsoft's C runtime to be installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/toolchain
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Build the archive, and try it
        run: |
          archive=$(python -m dev.release.archive --out dist | tr -d '\r')
          python -m dev.release.try_out "$archive"
      - name: Put the same binary in a wheel, and try it
        run: |
          wheel=$(python -m dev.release.wheel --wikic "$PROGRAM" --out dist | tr -d '\r')
          python -m dev.release.try_out "$wheel"
      - name: Check the tag against the version
        if: github.ref_type == 'tag'
        run: test "$("$PROGRAM" --version)" = "wikic ${GITHUB_REF_NAME#v}"
      - name: Pack the VS Code extension
        working-directory: vscode-ext
        run: |
          npm ci --ignore-scripts
          npm run package -- --binary "../$PROGRAM" --target "$PLATFORM"
          mv wikic.vsix "../dist/wikic-$PLATFORM.vsix"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: python3 -m dev.release.manifest dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  everything:
    runs-on: ubuntu-24.04
    # Debian packages Chromium, which the browser tests need. Ubuntu has it only as a snap.
    container:
      image: rust:1.95-bookworm
      # A container cannot mount the small disk that the full-disk trial fills.
      options: --tmpfs /small:size=16m
      env:
        WIKIC_SOAK_SMALL_DISK: /small
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/toolchain
      - run: cargo test --workspace --locked --no-fail-fast
      - run: python -m dev.release.try_out "target/debug/wikic$EXE"
        env:
          EXE: ${{ runner.os == 'Windows' && '.exe' || '' }}

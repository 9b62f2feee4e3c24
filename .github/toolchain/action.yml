name: toolchain
description: The oldest Rust that Cargo.toml allows, and Python for the release scripts.
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        rust=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' Cargo.toml)
        rustup toolchain install "$rust" --profile minimal --no-self-update
        rustup default "$rust"
    - uses: actions/setup-python@v5
      with:
        python-version: "3.11"

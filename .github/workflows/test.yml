name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install what the actions need
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
      - run: ci/test --all

  sde:
    name: SDE (${{ matrix.cc }})
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        include:
          - {cc: gcc, cxx: g++}
          - {cc: clang, cxx: clang++}
    env:
      CC: ${{ matrix.cc }}
      CXX: ${{ matrix.cxx }}
    steps:
      - uses: actions/checkout@v4
      - uses: petarpetrovt/setup-sde@v3.0
      - name: Let SDE attach to the tests
        run: sudo sysctl kernel.yama.ptrace_scope=0
      - run: ci/matrix linux-x86_64 --emulator sde

  aarch64:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: ci/matrix linux-aarch64

  windows:
    name: Windows (MinGW, Wine)
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      # Wine runs on the runner's own CPU, which may stop at AVX2.
      - run: ci/matrix windows-x86_64 --allow-unrun 'avx512*' avxvnni

name: Add-ons

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint-and-build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        addon: [hass_mcp_addon, xiaozhi_bridge_addon]
    steps:
      - uses: actions/checkout@v6
      - uses: frenck/action-addon-linter@v2.21
        with:
          path: ./${{ matrix.addon }}
      - run: docker build ${{ matrix.addon }}

name: Publish images

on:
  release:
    types: [published]

permissions:
  contents: read

env:
  ARCHITECTURES: '["aarch64", "amd64"]'

jobs:
  prepare:
    runs-on: ubuntu-latest
    outputs:
      version: ${{ steps.names.outputs.version }}
      prefix: ${{ steps.names.outputs.prefix }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: scripts/vendor --check
      # The Supervisor pulls the tag that config.yaml names, and a registry takes lower case only.
      - id: names
        run: |
          version=$(yq .version hass_mcp_addon/config.yaml)
          if [ "${GITHUB_REF_NAME#v}" != "$version" ]; then
            echo "::error::The release is tagged $GITHUB_REF_NAME, but the add-ons are version $version."
            exit 1
          fi
          echo "version=$version" >>"$GITHUB_OUTPUT"
          echo "prefix=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" >>"$GITHUB_OUTPUT"

  build:
    needs: prepare
    runs-on: ${{ matrix.arch == 'aarch64' && 'ubuntu-24.04-arm' || 'ubuntu-24.04' }}
    permissions:
      contents: read
      id-token: write
      packages: write
    strategy:
      matrix:
        slug: [hass_mcp, xiaozhi_bridge]
        arch: [aarch64, amd64]
    steps:
      - uses: actions/checkout@v6
      - uses: home-assistant/builder/actions/build-image@2026.06.0
        with:
          arch: ${{ matrix.arch }}
          context: ${{ matrix.slug }}_addon
          cache-gha-scope: ${{ matrix.slug }}-${{ matrix.arch }}
          container-registry-password: ${{ secrets.GITHUB_TOKEN }}
          image: ${{ needs.prepare.outputs.prefix }}/${{ matrix.arch }}-${{ matrix.slug }}
          image-tags: |
            ${{ needs.prepare.outputs.version }}
            latest
          labels: io.hass.type=app
          version: ${{ needs.prepare.outputs.version }}
          push: true

  manifest:
    needs: [prepare, build]
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      packages: write
    strategy:
      matrix:
        slug: [hass_mcp, xiaozhi_bridge]
    steps:
      - uses: home-assistant/builder/actions/publish-multi-arch-manifest@2026.06.0
        with:
          architectures: ${{ env.ARCHITECTURES }}
          container-registry-password: ${{ secrets.GITHUB_TOKEN }}
          registry-prefix: ${{ needs.prepare.outputs.prefix }}
          image-name: ${{ matrix.slug }}
          image-tags: |
            ${{ needs.prepare.outputs.version }}
            latest

name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        suite: [run, full]
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/${{ matrix.suite }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: logs-${{ matrix.suite }}
          path: |
            */target/*-reports
            system-tests/target/clusters/**/*.log

  # The repository variable REGISTRY, as HOST/NAMESPACE, says where the image and the chart go.
  # The secrets REGISTRY_USER and REGISTRY_PASSWORD default to this run's own identity.
  publish:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
      packages: write
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - uses: azure/setup-helm@v4
      - name: Build the archive and the chart
        run: |
          : "${REGISTRY:?Set the repository variable REGISTRY to HOST/NAMESPACE.}"
          version=${GITHUB_REF_NAME#v}
          echo "VERSION=$version" >> "$GITHUB_ENV"
          mvn -B --no-transfer-progress -Dmaven.test.skip=true -pl distribution -am package
          if [ ! -f "distribution/target/baton-$version.tar.gz" ]; then
            echo "The tag $GITHUB_REF_NAME is not the version in pom.xml." >&2
            exit 1
          fi
          yq -i '.image.repository = strenv(REGISTRY) + "/baton"' helm/baton/values.yaml
          helm package helm/baton --destination distribution/target
      - name: Push the image and the chart
        env:
          REGISTRY_USER: ${{ secrets.REGISTRY_USER || github.actor }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          printenv REGISTRY_PASSWORD | docker login "${REGISTRY%%/*}" --username "$REGISTRY_USER" --password-stdin
          printenv REGISTRY_PASSWORD | helm registry login "${REGISTRY%%/*}" --username "$REGISTRY_USER" --password-stdin
          mvn -B --no-transfer-progress -Pimage -pl distribution/image package jib:build \
            -Djib.to.image="$REGISTRY/baton:$VERSION" -Djib.from.platforms=linux/amd64,linux/arm64
          helm push "distribution/target/baton-$VERSION.tgz" "oci://$REGISTRY/charts"
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd distribution/target
          sha256sum "baton-$VERSION.tar.gz" "baton-$VERSION.tgz" > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes \
            "baton-$VERSION.tar.gz" "baton-$VERSION.tgz#Helm chart" SHA256SUMS

name: Publish
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  ci:
    uses: ./.github/workflows/ci.yml
  publish:
    needs: ci
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: read
      packages: write
    defaults:
      run:
        # A login shell has the conda environment, with helm, on its PATH.
        shell: bash -leo pipefail {0}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: helm
          create-args: --override-channels --channel conda-forge kubernetes-helm=4.2.0
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - name: Check that the tag is the package's version
        run: |
          version=$(node --print "require('./package.json').version")
          [ "$GITHUB_REF_NAME" = "v$version" ] || { echo "The tag is $GITHUB_REF_NAME, but package.json has $version" >&2; exit 1; }
          printf 'VERSION=%s\nREGISTRY=ghcr.io/%s\n' "$version" "${GITHUB_REPOSITORY,,}" >> "$GITHUB_ENV"
      - name: Package the charts
        run: |
          npm ci --include=dev --no-audit --no-fund
          .ci/package-charts "$REGISTRY/ebbtide" "$RUNNER_TEMP/charts"
      - name: Log in
        env:
          TOKEN: ${{ secrets.GITHUB_TOKEN }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
      - name: Push the images
        run: |
          for chart in charts/*/; do
            set=$(basename "$chart")
            docker buildx build --push --platform linux/amd64,linux/arm64 --build-arg "SET=$set" \
              --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
              --tag "$REGISTRY/ebbtide-$set:$VERSION" .
          done
      # Last, so that no chart names an image that is not there.
      - name: Push the charts
        run: |
          for package in "$RUNNER_TEMP"/charts/*.tgz; do helm push "$package" "oci://$REGISTRY/charts"; done

#!/bin/sh
# Writes each shipped set's base afresh. Run it from the repository's root, after `npm run build`.
set -eu
for base in knative/*/kustomization.yaml; do
  set=$(basename "$(dirname "$base")")
  node dist/runtime/cli/main.js manifests "$set" --image "ebbtide-$set" > "knative/$set/resources.yaml"
done

#!/bin/sh
# Writes every generated file afresh: each shipped set's base and chart, and the reference. Run it after `npm run build`.
set -eu
cd "$(dirname "$0")/.."
for base in knative/*/resources.yaml; do
  set=$(basename "$(dirname "$base")")
  node dist/runtime/cli/main.js manifests "$set" --image "ebbtide-$set" > "$base"
  # kustomize reads no file outside a base.
  cp knative/kustomize-config.yaml "knative/$set/"
  node dist/runtime/cli/main.js manifests "$set" --chart "charts/$set"
done
npm run --silent docs

# resources.yaml is written by knative/generate.sh. Set your image in an overlay, as docs/how-to/deploy.md shows.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - resources.yaml
configurations:
  - kustomize-config.yaml
labels:
  - pairs: { cluster.x-k8s.io/provider: infrastructure-nutanix }

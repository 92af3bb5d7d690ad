# Written by ebbtide manifests --chart. Do not edit.
image:
  repository: ebbtide-autoscaler
settings:
  PROMETHEUS_BASE_URL: https://example.com

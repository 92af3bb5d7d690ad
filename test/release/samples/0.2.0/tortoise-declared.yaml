# Only the metadata that Ebbtide writes.
apiVersion: autoscaling.mercari.com/v1beta3
kind: Tortoise
metadata:
  name: oven
  labels:
    tortoise.ebbtide.dev/v1-target: oven
  annotations:
    tortoise.ebbtide.dev/v1-declared: '[{"container":"web","resource":"cpu","request":"1"},{"container":"web","resource":"memory","request":"2Gi","editedAt":"2030-01-01T00:00:00Z","isRaised":true}]'

# Written by ebbtide manifests --chart. Do not edit.
apiVersion: v2
name: autoscaler
description: The autoscaler set of Ebbtide functions, with its bridge
type: application
version: 0.2.0
appVersion: 0.2.0

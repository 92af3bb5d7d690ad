# Written by ebbtide manifests --chart. Do not edit.
image:
  repository: ebbtide-tortoise

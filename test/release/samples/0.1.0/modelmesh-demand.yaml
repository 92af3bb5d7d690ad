apiVersion: v1
kind: Service
metadata:
  uid: uid-20
  namespace: system
  name: modelmesh-serving
  annotations:
    modelmesh.ebbtide.dev/demand: '{"version":1,"witnesses":{"LuRlZhZb6CL6LBj8":"RHHN6CMgwsVnWh7r"}}'
  resourceVersion: "1"

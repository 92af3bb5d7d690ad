apiVersion: v1
kind: Secret
metadata:
  namespace: team
  name: model-serving-etcd
  labels:
    app.kubernetes.io/managed-by: modelmesh-controller
  annotations:
    modelmesh.ebbtide.dev/v1-etcd-user: team-user
data:
  etcd_connection: eyJlbmRwb2ludHMiOiJodHRwOi8vZXRjZDoyMzc5Iiwicm9vdF9wcmVmaXgiOiJtbS9tbV9ucy90ZWFtIiwidXNlcmlkIjoidGVhbS11c2VyIiwicGFzc3dvcmQiOiJtYWRlLXVwIn0=

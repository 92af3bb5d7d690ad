apiVersion: web.example.com/v1
kind: Site
metadata:
  name: blog
  namespace: default
  uid: site-default-blog
  annotations:
    conversion.ebbtide.dev/v2.f7357486a6b3: '{"version":1,"path":["spec","port"],"value":8080,"depth":1}'
spec:
  image: nginx

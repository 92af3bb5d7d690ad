apiVersion: v1
kind: ConfigMap
metadata:
  name: ebbtide-outbox.918591f87e2921ff01857495122b4ba2
  namespace: system
  uid: 7a74c94f-c7e9-4a72-90ff-115b309ff89c
  resourceVersion: "218"
  labels:
    ebbtide.dev/document: ebbtide-outbox.918591f87e2921ff01857495122b4ba2
data:
  part.json: '{"layout":1,"version":1,"split":false,"entries":[["7959f4ceae25667febb21793ca865cea 010247c17affcae4",{"id":"d724ba6a6512b9ab79e99258660d7ff3","attributes":{"source":"/ebbtide/sample/keep","subject":"web/blog","time":"2030-01-01T00:00:00.000Z","traceparent":"00-8b552c4049a8432e2cfcf19169211a9b-cc2d70a7a6bb717f-00","type":"com.example.published"},"data":"{\"url\":\"https://blog.example.com\"}","state":"ready","order":1,"recordedAs":{"uid":"eadf6194-dd74-4dba-bd71-617f328c1db0","revision":"214"}}]]}'

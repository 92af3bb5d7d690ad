apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-2
  namespace: system
  name: autoscaler.learned
  labels:
    ebbtide.dev/document: autoscaler.learned
  resourceVersion: "1"
data:
  part.json: '{"layout":1,"version":1,"split":false,"entries":[["activity llm/meta/model-1",{"since":0,"isZeroed":false}],["capacities llm/variant-1",{"at":0,"subject":"first/m","tokens":19200,"before":0}],["demands llm/both/meta/model-1",{"at":30000,"since":0,"burstiness":1,"points":[[0,0.4,0.5],[30000,0.4,0.5]]}],["demands llm/both/meta/model-2",{"at":150000,"since":0,"jumpedAt":150000,"burstiness":1.4314410000000002,"points":[[0,3,3.75],[30000,3,3.75],[60000,3,3.75],[90000,3,3.75],[120000,3,3.75],[150000,12,15]]}],["filters llm/variant-1",{"at":0,"x":[6.961464975913935,0.05187543342094385,0.0007458371113730874],"p":[[0.05686321957589396,-0.00005651524860801041,-0.00000601227743613071],[-0.00005651524860801045,0.0000020399529386941995,1.7916674403469823e-9],[-0.000006012277436130711,1.7916674403469816e-9,2.8407739293967267e-9]]}],["histories H100/1/medium/meta/model-1",{"at":0,"values":[19200],"before":[]}],["holds llm/both/meta/model-1",1000],["paces llm/variant-1",{"at":30000,"subject":"first/m","capacity":0,"weight":0,"ready":4,"pending":0,"steadySince":0}],["paces llm/variant-2",{"at":30000,"subject":"first/m","capacity":2,"weight":0.9048374180359595,"ready":1,"pending":1,"steadySince":0,"waitingSince":30000,"loadingSince":30000}],["paces llm/variant-3",{"at":330000,"subject":"first/m","capacity":2,"weight":0.33287108369807955,"ready":2,"pending":0,"steadySince":330000,"startupMs":300000}],["paces llm/variant-4",{"at":30000,"subject":"first/m","capacity":2,"weight":0.9048374180359595,"ready":1,"pending":5,"steadySince":0,"waitingSince":0}],["started",true]]}'

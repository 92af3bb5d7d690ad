given:
  - apiVersion: serving.kserve.io/v1alpha1
    kind: Predictor
    metadata: {name: tide, namespace: mesh-home}
    spec:
      modelType: {name: waves, version: "2"}
      storage: {key: dock, path: v1}
hashInput: '{"modelType":{"name":"waves","version":"2"},"path":"","storage":{"path":"v1","key":"dock"}}'
firstRequest: # setVModel
  vModelId: tide
  owner: ksp
  targetModelId: &A tide__ksp-3742b9981d
  autoDeleteTargetModel: true
  loadNow: true
  modelInfo: {type: "mt:waves:2", path: v1, key: '{"storage_key":"dock","model_type":{"name":"waves","version":"2"}}'}
  hex: 0a04746964651214746964655f5f6b73702d3337343262393938316422540a0a6d743a77617665733a32120276311a427b2273746f726167655f6b6579223a22646f636b222c226d6f64656c5f74797065223a7b226e616d65223a227761766573222c2276657273696f6e223a2232227d7d2801300152036b7370 # fields in number order
steps: # one pass each; loadNow is what that pass sends; status fields not listed keep their value
  - reply: no mesh
    status: {available: false, activeModelState: Pending, lastFailureInfo: {reason: RuntimeUnhealthy, modelId: *A}}
    again: 3s
  - loadNow: true
    reply: {status: DEFINED, activeModelId: *A, targetModelId: *A, activeModelStatus: {status: LOADING, modelCopyInfos: [{copyStatus: LOADING}]}}
    status: # still waiting, so the failure stays; without it this would be available, with a 1s timer
      available: false
      activeModelState: Loading
      totalCopies: 1
      grpcEndpoint: grpc://modelmesh-serving.mesh-home:8033
      httpEndpoint: http://modelmesh-serving.mesh-home:8008
    again: 3s
  - loadNow: true
    reply: {status: DEFINED, activeModelId: *A, targetModelId: *A, activeModelStatus: &loaded {status: LOADED, modelCopyInfos: [{copyStatus: LOADED}]}}
    status: {available: true, activeModelState: Loaded, transitionStatus: UpToDate, lastFailureInfo: null}
    again: null
  - do: change storage.path to v2
    loadNow: false
    reply:
      status: TRANSITION_FAILED
      activeModelId: *A
      targetModelId: &B tide__ksp-575ee2050c
      activeModelStatus: *loaded
      targetModelStatus:
        status: LOADING_FAILED
        errors: [bad weights]
        modelCopyInfos: [{location: pod-7, copyStatus: LOADING_FAILED, time: 1800000000750}]
    status:
      available: true
      targetModelState: FailedToLoad
      transitionStatus: BlockedByFailedLoad
      totalCopies: 2
      failedCopies: 1
      lastFailureInfo: {reason: ModelLoadFailed, message: bad weights, modelId: *B, location: pod-7, time: "2027-01-15T08:00:00Z"}
    again: null
  - loadNow: true
    reply: the same as before
    status: no write
    again: null
  - do: remove the last ready mesh address
    reply: no mesh
    status: {available: false, lastFailureInfo: {reason: RuntimeUnhealthy, modelId: *B}}
    again: 3s
  - {do: delete the Predictor, reply: no mesh, again: 10s}
  - {do: bring the mesh back, call: {deleteVModel: {vModelId: tide, owner: ksp}}, again: null}

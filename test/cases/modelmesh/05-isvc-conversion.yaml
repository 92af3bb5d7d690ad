# InferenceServices in mesh-home. Each has serving.kserve.io/deploymentMode: ModelMesh unless stated.
# predictor is spec.predictor. Annotation keys lack their prefix serving.kserve.io/.
valid:
  - name: finch
    predictor: {model: {modelFormat: {name: song, version: "3"}, protocolVersion: v2, storageUri: "s3://aviary/birds/finch%20a", storage: {key: nest, parameters: {bucket: loses, region: east}}}}
    hashInput: '{"modelType":{"name":"song","version":"3"},"path":"","storage":{"path":"birds/finch a","parameters":{"bucket":"aviary","region":"east","type":"s3"},"key":"nest"},"protocolVersion":"v2"}'
    targetModelId: finch__isvc-87a7e657e1
    modelInfo: {type: "mt:song:3|pv:v2", path: "birds/finch a", key: '{"storage_key":"nest","storage_params":{"bucket":"aviary","region":"east","type":"s3"},"model_type":{"name":"song","version":"3"}}'}
  - name: heron
    annotations: {servingRuntime: marsh, secretKey: reed}
    predictor: {onnx: {storage: {path: heron.onnx}}}
    hashInput: '{"modelType":{"name":"onnx"},"path":"","storage":{"path":"heron.onnx","parameters":{},"key":"reed"},"runtime":{"name":"marsh"}}'
    targetModelId: heron__isvc-42c7120713
    modelInfo: {type: "rt:marsh", path: "heron.onnx", key: '{"storage_key":"reed","model_type":{"name":"onnx"}}'}
  - name: swift
    predictor: {model: {modelFormat: {name: song}, storageUri: "https://Files.example.test:443/m/swift.bin?a=1&b=2"}}
    hashInput: '{"modelType":{"name":"song"},"path":"","storage":{"path":"m/swift.bin","parameters":{"type":"http","url":"https://Files.example.test:443?a=1\u0026b=2"}}}'
    targetModelId: swift__isvc-3c1fba4f3c
    modelInfo: {type: "mt:song", path: "m/swift.bin", key: '{"storage_params":{"type":"http","url":"https://Files.example.test:443?a=1\u0026b=2"},"model_type":{"name":"song"}}'}
  - name: wren
    predictor: {model: {modelFormat: {name: song}, storageUri: "https://hedge.blob.core.windows.net/box/w/wren"}}
    hashInput: '{"modelType":{"name":"song"},"path":"","storage":{"path":"w/wren","parameters":{"account_name":"hedge","container":"box","type":"azure"}}}'
    targetModelId: wren__isvc-5e26ee6c68
    modelInfo: {type: "mt:song", path: "w/wren", key: '{"storage_params":{"account_name":"hedge","container":"box","type":"azure"},"model_type":{"name":"song"}}'}
statusOfFinchOnceLoaded: # one loaded copy
  url: grpc://modelmesh-serving.mesh-home:8033
  components:
    predictor:
      url: grpc://modelmesh-serving.mesh-home:8033
      grpcUrl: grpc://modelmesh-serving.mesh-home:8033
      restUrl: http://modelmesh-serving.mesh-home:8008
  conditions: [{type: PredictorReady, status: "True"}, {type: Ready, status: "True"}]
  modelStatus:
    transitionStatus: UpToDate
    states: {activeModelState: Loaded, targetModelState: ""}
    copies: {failedCopies: 0, totalCopies: 1}
invalid: # no setVModel; InvalidSpec, reason InvalidPredictorSpec, Ready False
  - {name: no-place, predictor: {model: {modelFormat: {name: song}}}}
  - {name: two-places, predictor: {model: {modelFormat: {name: song}, storageUri: "gs://b/p", storage: {path: p}}}}
  - {name: odd-scheme, predictor: {model: {modelFormat: {name: song}, storageUri: "ftp://example.test/p"}}}
  - {name: two-blocks, predictor: {model: {modelFormat: {name: song}, storageUri: "gs://b/p"}, sklearn: {storageUri: "gs://b/p"}}}
foreign: # status never written; the only call is deleteVModel with owner isvc
  - {name: gull, annotations: {deploymentMode: RawDeployment}, predictor: {model: {modelFormat: {name: song}, storageUri: "gs://b/p"}}}

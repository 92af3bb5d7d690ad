# From the end of a demo, with its namespace renamed.
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    ebbtide.dev/document: autoscaler.bridge.gauges
  name: autoscaler.bridge.gauges
  namespace: system
  resourceVersion: "869"
  uid: 7c9c495f-1931-46fb-bf9f-62fbe52ad06b
data:
  part.json: '{"layout":1,"version":1,"split":false,"entries":[["evaluate /",[{"name":"wva_unwritten_decisions","labels":{},"value":0}]],["model llm/llama",[{"name":"model_autoscaler_mode","labels":{"namespace":"llm","autoscaler":"llama","mode":"Active"},"value":1},{"name":"model_autoscaler_ready","labels":{"namespace":"llm","autoscaler":"llama"},"value":1},{"name":"model_autoscaler_objective_ratio","labels":{"namespace":"llm","autoscaler":"llama"},"value":0.95},{"name":"model_autoscaler_replicas","labels":{"namespace":"llm","autoscaler":"llama","variant_name":"llama-spot"},"value":2},{"name":"model_autoscaler_desired_replicas","labels":{"namespace":"llm","autoscaler":"llama","variant_name":"llama-spot"},"value":2},{"name":"model_autoscaler_replicas","labels":{"namespace":"llm","autoscaler":"llama","variant_name":"llama-on-demand"},"value":0},{"name":"model_autoscaler_desired_replicas","labels":{"namespace":"llm","autoscaler":"llama","variant_name":"llama-on-demand"},"value":0},{"name":"wva_desired_replicas","labels":{"variant_name":"llama-spot","namespace":"llm","accelerator_type":"NVIDIA-L4"},"value":2},{"name":"wva_current_replicas","labels":{"variant_name":"llama-spot","namespace":"llm","accelerator_type":"NVIDIA-L4"},"value":2},{"name":"wva_desired_ratio","labels":{"variant_name":"llama-spot","namespace":"llm","accelerator_type":"NVIDIA-L4"},"value":1},{"name":"wva_short_of_capacity","labels":{"variant_name":"llama-spot","namespace":"llm","accelerator_type":"NVIDIA-L4"},"value":0},{"name":"wva_desired_replicas","labels":{"variant_name":"llama-on-demand","namespace":"llm","accelerator_type":"NVIDIA-L4"},"value":0},{"name":"wva_current_replicas","labels":{"variant_name":"llama-on-demand","namespace":"llm","accelerator_type":"NVIDIA-L4"},"value":0},{"name":"wva_desired_ratio","labels":{"variant_name":"llama-on-demand","namespace":"llm","accelerator_type":"NVIDIA-L4"},"value":0},{"name":"wva_short_of_capacity","labels":{"variant_name":"llama-on-demand","namespace":"llm","accelerator_type":"NVIDIA-L4"},"value":0}]]]}'

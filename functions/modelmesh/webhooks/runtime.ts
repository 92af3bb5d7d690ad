import { validator } from 'ebbtide'
import type { ClusterServingRuntime, ServingRuntime } from '../api/index.ts'
import { refusalOf } from '../runtimes/plan/autoscaling.ts'

export function runtimeWebhook(
  kind: typeof ServingRuntime | typeof ClusterServingRuntime,
): ReturnType<typeof validator> {
  return validator(kind, {
    // Upstream sends both kinds of runtime to this path, and they have the same fields.
    ...(kind.namespaced && { path: '/validate-serving-modelmesh-io-v1alpha1-servingruntime' }),
    validate(runtime, c) {
      const refusal = refusalOf(runtime)
      return refusal === undefined ? undefined : c.deny(refusal)
    },
  })
}

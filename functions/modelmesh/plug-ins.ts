import { type FunctionSet, type KeyedFunction, perNamespace, source } from 'ebbtide'
import { ConfigMap, Namespace } from 'ebbtide/kinds'
import { DNS_LABEL } from './api/names.ts'
import type { PredictorSource } from './api/predictor-source.ts'
import { loadConfig } from './config/read.ts'
import type { Features } from './features.ts'
import { queueKeyOf } from './predictor/plan/keys.ts'
import { subscribeToReadiness } from './readiness/read.ts'
import { enablementOf } from './scope.ts'
import { meshSettings } from './settings.ts'

/** What the set needs beyond its own functions to serve plug-ins. */
export function plugInMembers(features: Features): FunctionSet['declared'] {
  if (features.plugIns.length === 0) return {}
  const listeners = features.plugIns.map((plugIn) => [`watch-${plugIn.id}`, listenerOf(plugIn)])
  return { 'plug-ins': plugInTrigger(features), ...Object.fromEntries(listeners) }
}

function listenerOf(plugIn: PredictorSource): ReturnType<typeof source> {
  return source({
    listen: (c) =>
      plugIn.watch(async ({ namespace, name }) => {
        if (namespace !== (c.watchNamespace ?? namespace)) return
        const key = queueKeyOf({ source: plugIn.id, namespace, name })
        if (key && DNS_LABEL.test(namespace)) await c.send(...key)
        else c.log.warn({ namespace, name }, `skipped a predictor of ${plugIn.displayName} whose name cannot be used`)
      }, c.signal),
  })
}

/**
 * A plug-in's predictor has no object, and so no watches. This function watches what they depend on, and enqueues them.
 */
function plugInTrigger({ plugIns }: Features): KeyedFunction {
  return perNamespace([], {
    reads: [Namespace, ConfigMap],
    settings: meshSettings,
    async reconcile(namespace, c) {
      if (!(await enablementOf(c, namespace)).isEnabled) return
      await Promise.all([loadConfig(c), subscribeToReadiness(c, 'pods')])
      for (const plugIn of plugIns) {
        for (const { name } of await plugIn.search(namespace, c.signal)) {
          const key = queueKeyOf({ source: plugIn.id, namespace, name })
          if (key) c.enqueue(...key)
        }
      }
    },
  })
}

import type { PredictorRef } from '../../api/predictor-source.ts'

/** A predictor of any source. The mesh knows it as a vmodel of that name, owned by that source. */
export interface PredictorKey extends PredictorRef {
  readonly source: string
}

const OBJECT_NAME = /^[a-z0-9][-.a-z0-9]{0,252}$/
const PLUG_IN_NAME = /^[-.\w]{1,200}$/

/**
 * The function and the queue key for a predictor, or `undefined` when its source could hold no such name. A plug-in's
 * predictor has a key of the `predictor` function that no Predictor can have: `SOURCE:NAME`.
 */
export function queueKeyOf({
  source,
  namespace,
  name,
}: PredictorKey): [functionName: string, PredictorRef] | undefined {
  if (source !== 'ksp' && source !== 'isvc') {
    return PLUG_IN_NAME.test(name) ? ['predictor', { namespace, name: `${source}:${name}` }] : undefined
  }
  return OBJECT_NAME.test(name)
    ? [source === 'ksp' ? 'predictor' : 'inference-service', { namespace, name }]
    : undefined
}

/** The predictor that a key of the `predictor` function stands for. */
export function predictorKeyOf(namespace: string, keyName: string): PredictorKey {
  const [, source = 'ksp', name = keyName] = /^([^:]*):(.*)$/.exec(keyName) ?? []
  return { source, namespace, name }
}

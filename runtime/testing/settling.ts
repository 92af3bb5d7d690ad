import type { Term } from '../bridge/term.ts'
import type { KubeClient } from '../kube/client.ts'
import { KindNotServedError } from '../kube/errors.ts'
import type { KubeObject } from '../kube/objects.ts'
import { keyFromId, keyText } from '../protocol/key.ts'

/** Throws with the reason unless the bridge has seen every change and has nothing left to run. */
export async function assertSettled(term: Term, kube: KubeClient): Promise<void> {
  assertIdle(term)
  const runsBefore = term.runs
  for (const { kind, id, index, isServed, scope } of [...term.watches.values()].filter(
    (watch) => !watch.isPolled && (watch.hasListed || !watch.hasTried),
  )) {
    const stored = await kube.list<KubeObject>(kind, { ...scope, metadataOnly: true }).catch((error: unknown) => {
      if (error instanceof KindNotServedError) return undefined
      throw error
    })
    const isCurrent = ({ metadata }: KubeObject): boolean => index.get(metadata)?.version === metadata.resourceVersion
    if (stored ? !isServed || stored.length !== index.size || !stored.every(isCurrent) : isServed) {
      throw new Error(`the watch on ${id} is behind`)
    }
  }
  assertIdle(term)
  if (term.runs !== runsBefore) throw new Error('keys are still running')
}

function assertIdle(term: Term): void {
  const [problem] = term.problems()
  if (problem) throw new Error(problem)
  for (const [name, loop] of term.loops) {
    const [key] = loop.queue.busyKeys()
    if (key === undefined) continue
    const { state, lastError, failures } = loop.explain(key)
    const why = failures > 0 ? `keeps failing: ${lastError?.message}` : `is ${state}`
    throw new Error(`${`${name} ${keyText(keyFromId(key))}`.trim()} ${why}`)
  }
}

import { createHandler } from '../../../runtime/server/http/handler.ts'
import { faultProxy } from '../../support/proxy.ts'
import { gate, useSandbox } from '../../support/sandbox.ts'
import { operateSettled } from '../widget.ts'

export const sandbox = useSandbox({ controllers: false })

const isOfBridge = ({ headers, isWatch, query }) =>
  isWatch || (headers.accept.includes('PartialObjectMetadata') && !query.get('labelSelector')?.includes('parent-uid'))

/** Runs a set on one function server, behind a proxy that counts its requests and can hold up its watch on ConfigMaps. */
export async function operate(set, options = {}) {
  const proxy = await faultProxy(sandbox)
  let flowing: Promise<unknown> | undefined
  const watches = []
  let isBroken = false
  proxy.intercept((call) => {
    if (!call.isWatch || !call.path.endsWith('/configmaps')) return false
    if (isBroken) return call.answer(410)
    watches.push(call)
    return call.relay(async (chunk) => {
      await flowing
      return chunk
    })
  })
  proxy.intercept((call) => isBroken && call.path.endsWith('/configmaps') && call.answer(500))
  const operator = await operateSettled(sandbox, set, { proxy, servers: createHandler, ...options })
  const requests = () =>
    proxy.calls
      .filter((call) => !isOfBridge(call) && !call.path.includes('/leases'))
      .map(
        ({ method, path }) =>
          `${method} ${path.replace(/^\/(api\/v1|apis\/[^/]+\/[^/]+)\/(namespaces\/[^/]+\/)?/, '')}`,
      )
  return {
    ...operator,
    proxy,
    requests,
    /** The functions' requests from the start of `work` until all has settled. */
    async during(work) {
      await operator.settled()
      proxy.calls.length = 0
      await work()
      await operator.settled()
      return requests()
    },
    /** Ends the watch for good, and fails the lists. Returns the way to end that. */
    breakWatch() {
      isBroken = true
      for (const { response } of watches.splice(0)) response.destroy()
      return () => {
        isBroken = false
      }
    },
    /** Returns the way to let the events through. */
    holdWatch() {
      const { open, opened } = gate()
      flowing = opened
      return open
    },
  }
}

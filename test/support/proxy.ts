import { onTestFinished } from 'vitest'
import { openFaultProxy } from './fault-proxy.ts'

/** As `openFaultProxy`, until the end of the test. */
export async function faultProxy(sandbox) {
  const proxy = await openFaultProxy(sandbox)
  onTestFinished(proxy.close)
  return proxy
}

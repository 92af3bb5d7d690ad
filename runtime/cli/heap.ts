import { setFlagsFromString } from 'node:v8'

const FLAG = '--heap-growing-percent'

/**
 * A bridge's heap is its index, which changes slowly. A run can make much garbage fast, and collecting often slows it.
 */
export const HEAP_GROWTH_PERCENT = { bridge: 15, functions: 100 } as const

/**
 * Left alone, V8 lets the heap reach four times what is live before it collects. Node takes this flag only on its
 * command line, not in `NODE_OPTIONS`. Call this after start-up: once a flag changes, V8 refuses saved compiled code.
 */
export function limitHeapGrowth(percent: number): void {
  const isGiven = process.execArgv.some((argument) => argument.replaceAll('_', '-').startsWith(FLAG))
  if (!isGiven) setFlagsFromString(`${FLAG}=${percent}`)
}

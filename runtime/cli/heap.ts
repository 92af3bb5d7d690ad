import { setFlagsFromString } from 'node:v8'

const FLAG = '--heap-growing-percent'
const PERCENT = 30

/**
 * Left alone, V8 lets the heap reach four times what is live before it collects. Node takes this flag only on its
 * command line, not in `NODE_OPTIONS`. Call this after start-up: once a flag changes, V8 refuses saved compiled code.
 */
export function limitHeapGrowth(): void {
  const isGiven = process.execArgv.some((argument) => argument.replaceAll('_', '-').startsWith(FLAG))
  if (!isGiven) setFlagsFromString(`${FLAG}=${PERCENT}`)
}

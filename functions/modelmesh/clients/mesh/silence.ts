const DEADLINE_EXCEEDED = 4
const MOST_REMEMBERED = 1000

/** The addresses whose last call went unanswered, and whether one is being tried again. Losing it only costs time. */
const silent = new Map<string, { isBeingTried: boolean }>()

/**
 * A call that is never answered holds a worker until its deadline, and a few silent meshes would hold them all. So an
 * address that was silent gets one call at a time until it answers, and the others fail at once.
 */
export async function unlessSilent<T>(address: string, call: () => Promise<T>): Promise<T> {
  const known = silent.get(address)
  if (known?.isBeingTried)
    throw new Error(`the mesh at ${address} did not answer its last call, and is being tried again`)
  if (known) known.isBeingTried = true
  try {
    const reply = await call()
    silent.delete(address)
    return reply
  } catch (error) {
    const isUnanswered = error instanceof Error && 'code' in error && error.code === DEADLINE_EXCEEDED
    if (!isUnanswered) silent.delete(address)
    else if (known) known.isBeingTried = false
    else if (!silent.has(address)) remember(address)
    throw error
  }
}

function remember(address: string): void {
  const [oldest] = silent.keys()
  if (oldest !== undefined && silent.size >= MOST_REMEMBERED) silent.delete(oldest)
  silent.set(address, { isBeingTried: false })
}

import { isConflict } from '../kube/errors.ts'

interface RetryOptions {
  /** 5 by default. */
  readonly maxTries?: number
  /** Asked after each lost race but the last. It can read the object again, and give up if that has changed too much. */
  mayRetry?(): Promise<boolean>
}

/**
 * Repeats an attempt that loses a race to another writer, and throws the last conflict. Each try must work from a fresh
 * read. Use it only where repeating the whole run, as any conflict does, would lose something or cost too much.
 *
 * @example
 * ```ts
 * const stop = schedule('1h', {
 *   reads: [Deployment],
 *   writes: { scale: [Deployment] },
 *   run: (c) =>
 *     despiteConflicts(async () => {
 *       const deployment = await c.get(Deployment, { namespace: 'web', name: 'preview' })
 *       if (deployment) await c.scale(deployment, 0)
 *     }),
 * })
 * ```
 */
export async function despiteConflicts<T>(attempt: () => Promise<T>, options: RetryOptions = {}): Promise<T> {
  const { maxTries = 5, mayRetry } = options
  for (let tries = 1; ; tries++) {
    try {
      return await attempt()
    } catch (error) {
      if (!isConflict(error) || tries >= maxTries || (await mayRetry?.()) === false) throw error
    }
  }
}

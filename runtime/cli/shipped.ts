import type { FunctionSet } from '../author/function-set.ts'

/** The only place where the runtime names a function set. Each is loaded when it is asked for. */
export const SHIPPED_SETS: Readonly<Record<string, () => Promise<{ default: FunctionSet }>>> = {
  autoscaler: () => import('../../functions/autoscaler/index.ts'),
}

export const loadDemo = (): Promise<typeof import('../../functions/autoscaler/demo/index.ts')> =>
  import('../../functions/autoscaler/demo/index.ts')

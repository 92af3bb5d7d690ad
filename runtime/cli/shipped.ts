import type { FunctionSet } from '../author/function-set.ts'
import type { Tool } from '../author/tool.ts'

/** The only place where the runtime names a function set. Each is loaded when it is asked for. */
export const SHIPPED_SETS: Readonly<Record<string, () => Promise<{ default: FunctionSet }>>> = {
  autoscaler: () => import('../../functions/autoscaler/index.ts'),
  tortoise: () => import('../../functions/tortoise/index.ts'),
  modelmesh: () => import('../../functions/modelmesh/index.ts'),
  nutanix: () => import('../../functions/nutanix/index.ts'),
  cozystack: () => import('../../functions/cozystack/index.ts'),
}

/** The commands that sets add, as `ebbtide SET COMMAND`. They are no part of a set's bundle. */
export const SHIPPED_TOOLS: Readonly<Record<string, () => Promise<{ default: Readonly<Record<string, Tool>> }>>> = {
  autoscaler: () => import('../../functions/autoscaler/tools/index.ts'),
}

export const loadDemo = (): Promise<typeof import('../../functions/autoscaler/tools/demo/index.ts')> =>
  import('../../functions/autoscaler/tools/demo/index.ts')

import type { FunctionSet, Tool } from 'ebbtide'

/* What the `ebbtide` command ships. Each part is loaded when it is asked for. */

export const sets: Readonly<Record<string, () => Promise<{ default: FunctionSet }>>> = {
  autoscaler: () => import('./autoscaler/index.ts'),
  tortoise: () => import('./tortoise/index.ts'),
  modelmesh: () => import('./modelmesh/index.ts'),
  nutanix: () => import('./nutanix/index.ts'),
  cozystack: () => import('./cozystack/index.ts'),
}

/** The commands that sets add, as `ebbtide SET COMMAND`. They are no part of a set's bundle. */
export const tools: Readonly<Record<string, () => Promise<{ default: Readonly<Record<string, Tool>> }>>> = {
  autoscaler: () => import('./autoscaler/tools/index.ts'),
}

export const demo = (): Promise<typeof import('./autoscaler/tools/demo/index.ts')> =>
  import('./autoscaler/tools/demo/index.ts')

export function moduleOf(setName: string): URL {
  return new URL(`${setName}/index.js`, import.meta.url)
}

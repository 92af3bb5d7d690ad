import { existsSync, statSync } from 'node:fs'
import type { FunctionSet } from '../api/function-set.ts'
import type { Tool } from '../api/tool.ts'
import { UsageError } from '../util/errors.ts'

type Loaders<T> = Readonly<Record<string, () => Promise<{ readonly default: T }>>>

interface DemoOptions {
  readonly server: 'simulated' | 'llama.cpp'
  readonly keep?: boolean
  readonly json?: boolean
  readonly signal: AbortSignal
}

/** The sets that come with the command, by name. Only its entry point knows them. */
export interface Shipped {
  readonly sets: Loaders<FunctionSet>
  readonly tools: Loaders<Readonly<Record<string, Tool>>>
  demo(): Promise<{ runDemo(options: DemoOptions): Promise<void> }>
  /** The built file of a set, for a bundle. */
  moduleOf(setName: string): URL
}

export function isShipped(reference: string, { sets }: Shipped): boolean {
  return Object.hasOwn(sets, reference)
}

/** @param reference A shipped set's name, or the path of a module whose default export is a set. */
export async function loadSet(reference: string, shipped: Shipped): Promise<FunctionSet> {
  const load = isShipped(reference, shipped) ? shipped.sets[reference] : undefined
  if (load) return (await load()).default
  checkModuleExists(reference, shipped)
  const { importSet } = await import('./compile.ts')
  return (await importSet(reference)).set
}

function checkModuleExists(reference: string, { sets }: Shipped): void {
  const exists = existsSync(reference)
  if (exists && !statSync(reference).isDirectory()) return
  const problem = exists ? `"${reference}" is a directory` : `there is no set "${reference}"`
  const names = Object.keys(sets).join(', ')
  throw new UsageError(`${problem}: give the path of a module, such as operator.ts, or one of ${names}`)
}

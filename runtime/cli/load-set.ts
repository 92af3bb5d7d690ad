import { existsSync, statSync } from 'node:fs'
import type { FunctionSet } from '../author/function-set.ts'
import { UsageError } from '../support/errors.ts'
import { SHIPPED_SETS } from './shipped.ts'

export function isShipped(reference: string): boolean {
  return Object.hasOwn(SHIPPED_SETS, reference)
}

/** @param reference A shipped set's name, or the path of a module whose default export is a set. */
export async function loadSet(reference: string): Promise<FunctionSet> {
  const shipped = isShipped(reference) ? SHIPPED_SETS[reference] : undefined
  if (shipped) return (await shipped()).default
  checkModuleExists(reference)
  const { importSet } = await import('./compile.ts')
  return (await importSet(reference)).set
}

function checkModuleExists(reference: string): void {
  const exists = existsSync(reference)
  if (exists && !statSync(reference).isDirectory()) return
  const problem = exists ? `"${reference}" is a directory` : `there is no set "${reference}"`
  const names = Object.keys(SHIPPED_SETS).join(', ')
  throw new UsageError(`${problem}: give the path of a module, such as operator.ts, or one of ${names}`)
}

import { digest } from '../util/digest.ts'
import type { ObjectReconciler } from './functions.ts'

/** The finalizers that a reconciler of one installation may find on its objects. */
export interface Finalizers {
  /** The one that it stores. */
  readonly stored: string
  /** That one, and the default name if it is this installation's alone. An object that holds one is a key. */
  readonly own: readonly string[]
  /** Those that all instances of the set once shared. A named instance replaces them on the objects that it selects. */
  readonly shared: readonly string[]
  /** Those of a program that the set replaces, which may still run the objects that the set does not select. */
  readonly inherited: readonly string[]
  /** The name to which each named instance adds its own. */
  readonly plain: string
}

/** Of the part after the slash. */
const LONGEST_NAME = 63
const DIGEST_LENGTH = 8

export function finalizersOf(
  { setName, installation }: { readonly setName: string; readonly installation: string },
  functionName: string,
  { finalizer, select, inheritedFinalizers: inherited = [] }: ObjectReconciler,
): Finalizers {
  const standard = `ebbtide.dev/${setName}.${functionName}`
  const plain = finalizer ?? standard
  if (installation === setName) return { stored: plain, own: [plain, standard], shared: [], inherited, plain }
  // A name that the author chose may be one that other programs look for. Only `select` makes instances need their own.
  const stored = finalizer && !select ? plain : withSuffix(plain, installation.slice(setName.length + 1))
  return { stored, own: [stored], shared: [plain, standard].filter((name) => name !== stored), inherited, plain }
}

function withSuffix(finalizer: string, instance: string): string {
  const start = finalizer.indexOf('/') + 1
  const name = `${finalizer.slice(start)}.${instance}`
  const short =
    name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - DIGEST_LENGTH)}${digest(name, DIGEST_LENGTH)}` : name
  return `${finalizer.slice(0, start)}${short}`
}

/** Whether another instance of the set holds an object too. */
export function isHeldByAnother({ own, shared, plain }: Finalizers, present: readonly string[]): boolean {
  const start = plain.indexOf('/') + 1
  const shortened = `${plain}.`.slice(0, start + LONGEST_NAME - DIGEST_LENGTH)
  const isNamed = (name: string): boolean =>
    name.startsWith(name.length === start + LONGEST_NAME ? shortened : `${plain}.`)
  return present.some((name) => !own.includes(name) && (shared.includes(name) || isNamed(name)))
}

/** Those of an object's finalizers that this reconciler must act on and remove. */
export function finalizersHeld(names: Finalizers, present: readonly string[], isSelected: boolean): string[] {
  const hasOwn = present.some((name) => names.own.includes(name))
  // Beside a named instance's own, a shared name is that of an unnamed instance which runs too.
  const others = hasOwn ? names.inherited : isSelected ? [...names.inherited, ...names.shared] : []
  return present.filter((name) => names.own.includes(name) || others.includes(name))
}

import { isNamespaceName, isObjectName } from '../kube/names.ts'
import type { KeySource } from './description.ts'

/** What a run is about: an object, a namespace (no name), or nothing (a singleton or a schedule). */
export interface Key {
  readonly namespace?: string | undefined
  readonly name?: string | undefined
}

export class KeyError extends Error {
  override readonly name = 'KeyError'
}

/** `namespace/name`, with either part empty when absent. Unambiguous, because neither can hold a slash. */
export function keyId(key: Key): string {
  // A template would make a tree of the parts, which a bridge would keep for every key.
  return [key.namespace, key.name].join('/')
}

export function keyFromId(id: string): Key {
  const [namespace, name] = id.split('/')
  return { ...(namespace ? { namespace } : {}), ...(name ? { name } : {}) }
}

/** The key as people write it: `namespace/name`, `name`, `namespace` or nothing. */
export function keyText(key: Key): string {
  return [key.namespace, key.name].filter(Boolean).join('/')
}

export function keyFromText(text: string, keys: KeySource): Key {
  const slash = text.indexOf('/')
  if (slash >= 0) return { namespace: text.slice(0, slash), name: text.slice(slash + 1) }
  return keys.form === 'namespace' ? { namespace: text } : { name: text }
}

/** Keeps the parts of `key` that this function's keys have, and says which one is missing or wrong. */
export function fitKey(key: Key, keys: KeySource, watchNamespace: string | undefined): Key {
  if (keys.form === 'single' || keys.form === 'schedule') return {}
  const namespace = (): string => {
    const given = checkPart('namespace', key.namespace, isNamespaceName)
    if (given === (watchNamespace ?? given)) return given
    throw new KeyError(`the namespace ${given} is not watched, only ${watchNamespace} is`)
  }
  if (keys.form === 'namespace') return { namespace: namespace() }
  const name = checkPart('name', key.name, isObjectName)
  return keys.kind.namespaced ? { namespace: namespace(), name } : { name }
}

function checkPart(part: string, value: string | undefined, isValid: (text: string) => boolean): string {
  if (!value) throw new KeyError(`the key has no ${part}`)
  if (!isValid(value)) throw new KeyError(`${JSON.stringify(value.slice(0, 80))} is not a valid ${part}`)
  return value
}

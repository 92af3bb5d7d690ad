import type { Kind } from 'ebbtide'
import { z } from 'zod'
import type { ConditionUpdates } from './conditions.ts'
import { NutanixCluster, type NutanixClusterObject, NutanixMachine, type NutanixMachineObject } from './index.ts'

/* What a later CAPX release's CRDs may let in. It is reported, and is never a reason to erase or fail anything. */

export const SUPPORTED = 'SpecSupported'
const MAX_NAMED = 10

function unknownIn(schema: unknown, value: unknown, path: string): string[] {
  if (schema instanceof z.ZodOptional) return unknownIn(schema.unwrap(), value, path)
  if (schema instanceof z.ZodArray && Array.isArray(value)) {
    return value.flatMap((item, index) => unknownIn(schema.element, item, `${path}[${index}]`))
  }
  if (!(schema instanceof z.ZodObject) || typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([name, field]) =>
    Object.hasOwn(schema.shape, name) ? unknownIn(schema.shape[name], field, `${path}.${name}`) : `${path}.${name}`,
  )
}

function unknownOf({ definition }: Kind, spec: unknown): string[] {
  return unknownIn(definition?.spec, spec, 'spec')
}

/** Says which fields of the object's spec have no effect, if any. */
export function unsupportedIn(object: NutanixClusterObject | NutanixMachineObject): string | undefined {
  const paths = unknownOf(object.kind === 'NutanixCluster' ? NutanixCluster : NutanixMachine, object.spec)

  if (paths.length === 0) return undefined
  return `this provider does not support ${paths.slice(0, MAX_NAMED).join(', ')} of the ${object.kind} ${object.metadata.name}`
}

export function reportSupport(conditions: ConditionUpdates, object: NutanixClusterObject | NutanixMachineObject): void {
  const message = unsupportedIn(object)
  if (message) conditions.unmet(SUPPORTED, 'Unsupported', message)
  else conditions.remove(SUPPORTED)
}

/** CAPX writes a failure domain of one of its Metro kinds as KIND/NAME. */
export function unsupportedDomain(name: string): string | undefined {
  return name.includes('/') ? `this provider does not support the kind of the failure domain ${name}` : undefined
}

import type { z } from 'zod'
import { segment } from './client.ts'
import { PrismError } from './errors.ts'
import { type Collection, list, PAGE_SIZE, quoted } from './lists.ts'
import { Container, Element, GpuProfile, Image, Named, ProjectPage, Subnet } from './models.ts'
import type { Session } from './session.ts'

/* What a VM is built from. None of it is ever changed. */

export interface Catalogue<T> extends Collection<T> {
  readonly noun: string
}

function catalogue<T>(noun: string, path: string, item: z.ZodType<T>): Catalogue<T> {
  return { noun, action: `list ${noun}s`, path, item }
}

export const ELEMENTS = catalogue('Prism Element cluster', '/clustermgmt/v4.1/config/clusters', Element)
export const SUBNETS = catalogue('subnet', '/networking/v4.1/config/subnets', Subnet)
export const IMAGES = catalogue('image', '/vmm/v4.1/content/images', Image)
const CONTAINERS = catalogue('storage container', '/clustermgmt/v4.1/config/storage-containers', Container)
const BETA_PROJECTS = catalogue('project', '/multidomain/v4.4.b1/config/projects', Named)

export function containersOn(session: Session, element: string): Promise<z.output<typeof Container>[]> {
  return list(session, CONTAINERS, `clusterExtId eq ${quoted(element)}`)
}

/** The physical ones first. */
export async function gpuProfilesOn(session: Session, element: string): Promise<GpuProfile[]> {
  const of = (kind: string): Promise<GpuProfile[]> =>
    list(session, catalogue(`${kind} GPU`, `${ELEMENTS.path}/${segment(element)}/${kind}-gpu-profiles`, GpuProfile))
  return [...(await of('physical')), ...(await of('virtual'))]
}

/** Through v3 while Prism has it, since v4 has projects only as a beta. */
export async function projects(session: Session): Promise<Named[]> {
  const found = new Map<string, Named>()
  const call = { action: 'list v3 projects', method: 'POST', path: '/nutanix/v3/projects/list', isRead: true } as const
  try {
    for (let offset = 0; ; ) {
      const body = { kind: 'project', length: PAGE_SIZE, offset }
      const { entities, metadata } = (await session.call({ ...call, body }, ProjectPage)).value
      for (const { metadata, spec } of entities)
        found.set(metadata.uuid, { extId: metadata.uuid, name: spec?.name ?? '' })
      offset += entities.length
      if (entities.length === 0 || offset >= (metadata.total_matches ?? Infinity)) return [...found.values()]
    }
  } catch (error) {
    const isRetired = error instanceof PrismError && [404, 410].includes(error.details.status ?? 0)
    if (isRetired) return list(session, BETA_PROJECTS)
    throw error
  }
}

const REMEMBER_MS = 30_000

/** Caches a match for a short while. A miss is never cached, because it fails a machine for good. */
export async function remembered<T>(session: Session, key: readonly unknown[], find: () => Promise<T>): Promise<T> {
  const { lookups } = session.connection
  const now = session.options.now()
  for (const [other, { at }] of lookups) if (Math.abs(now - at) >= REMEMBER_MS) lookups.delete(other)
  const id = JSON.stringify(key)
  const known = lookups.get(id)
  if (known && !session.options.isUncached) return known.found as T
  lookups.delete(id)
  const found = await find()
  lookups.set(id, { at: now, found })
  return found
}

import type { Id, Placement } from '../api/index.ts'
import { Failure } from '../errors.ts'
import { type ImageQuery, newestMatch } from '../machine/plan/image-lookup.ts'
import { isUuid } from '../machine/plan/record.ts'
import { picked } from '../machine/plan/shape.ts'
import { type Prism, read } from './prism/client.ts'
import { type Catalogue, containersOn, ELEMENTS, IMAGES, projects, remembered, SUBNETS } from './prism/inventory.ts'
import { list, quoted } from './prism/lists.ts'
import type { Named } from './prism/models.ts'

/* Each turns what a spec says into Prism's id. No match, or several, is a Failure; an error in the call is not. */

type Wanted = { readonly uuid?: string | undefined; readonly name?: string | undefined }

const byType = (id: Id): Wanted => ({ [id.type]: picked(id) })

/** An exact match wins over those that differ in case. */
function only<T extends Named>(noun: string, candidates: readonly T[], { uuid, name }: Wanted): string {
  const equal = (a: string, b = ''): boolean => a.toLowerCase() === b.toLowerCase()
  const loose = candidates.filter((each) => (uuid ? equal(each.extId, uuid) : equal(each.name, name)))
  const exact = loose.filter((each) => each.name === name)
  const [first, ...others] = exact.length > 0 ? exact : loose
  const described = uuid ? `the UUID ${JSON.stringify(uuid)}` : `the name ${JSON.stringify(name)}`
  if (!first) throw new Failure(`no ${noun} has ${described}`)
  if (others.length > 0) throw new Failure(`more than one ${noun} has ${described}: give its UUID`)
  return first.extId
}

function refuseEmpty(noun: string, { uuid, name }: Wanted): void {
  if (!uuid && !name) throw new Failure(`the ${noun} is given with neither a name nor a UUID`)
  // Prism answers 400 to these, which would be tried again for ever.
  if (uuid && !isUuid(uuid)) throw new Failure(`the ${noun}'s UUID ${JSON.stringify(uuid)} is not well formed`)
}

function find<T extends Named>(
  { session }: Prism,
  catalogue: Catalogue<T>,
  wanted: Wanted,
  scope = '',
  fits: (candidate: T) => boolean = () => true,
): Promise<string> {
  const { noun } = catalogue
  const { uuid, name = '' } = wanted
  refuseEmpty(noun, wanted)
  return remembered(session, [noun, uuid, name, scope], async () => {
    if (uuid) {
      const found = await read(session, { ...catalogue, action: `read the ${noun}` }, uuid)
      return only(noun, found ? [found] : [], wanted)
    }
    const named = (await list(session, catalogue, `name eq ${quoted(name)}`)).filter(fits)
    return only(noun + scope, named.length > 0 ? named : (await list(session, catalogue)).filter(fits), wanted)
  })
}

/** Prism Central lists itself as a cluster too, and may share a name with one. */
function findElement(prism: Prism, id: Id): Promise<string> {
  return find(prism, ELEMENTS, id, '', ({ config }) => config?.clusterFunction.includes('AOS') ?? false)
}

function findSubnet(prism: Prism, id: Id, element: string): Promise<string> {
  return find(
    prism,
    SUBNETS,
    id,
    ` of the cluster ${element}`,
    ({ subnetType, clusterReference, clusterReferenceList }) =>
      subnetType === 'OVERLAY' || [clusterReference, ...clusterReferenceList].includes(element),
  )
}

/** One at a time, so that the same fault is always the one reported. */
export async function findPlacement(
  prism: Prism,
  placement: Placement,
): Promise<{ element: string; subnets: string[] }> {
  const element = await findElement(prism, placement.cluster)
  const subnets: string[] = []
  for (const id of placement.subnets) subnets.push(await findSubnet(prism, id, element))
  return { element, subnets }
}

export function findImage(prism: Prism, id: Id): Promise<string> {
  return find(prism, IMAGES, byType(id))
}

export function lookUpImage({ session }: Prism, query: ImageQuery): Promise<string> {
  return remembered(session, ['lookup', query], async () => newestMatch(await list(session, IMAGES), query).extId)
}

export function findProject({ session }: Prism, id: Id): Promise<string> {
  refuseEmpty('project', id)
  return remembered(session, ['project', id], async () => only('project', await projects(session), id))
}

export function findContainer({ session }: Prism, id: Id, element: string): Promise<string> {
  return remembered(session, ['container', id, element], async () => {
    const all = (await containersOn(session, element)).map(({ containerExtId, name }) => ({
      extId: containerExtId,
      name,
    }))
    return only(`storage container of the cluster ${element}`, all, byType(id))
  })
}

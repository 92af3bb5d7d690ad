import { mapConcurrently, messageOf } from 'ebbtide'
import type { MachineFacts } from '../../api/capi.ts'
import type { Id, MachineSpec } from '../../api/index.ts'
import { unsupportedIn } from '../../api/unsupported.ts'
import { findContainer, findImage, findPlacement, findProject, lookUpImage } from '../../clients/lookups.ts'
import { CATEGORY_KEY, type Prism } from '../../clients/prism/client.ts'
import { gpuProfilesOn } from '../../clients/prism/inventory.ts'
import { Failure, RetryableError } from '../../errors.ts'
import { chooseGpu } from '../plan/gpus.ts'
import { imageQuery } from '../plan/image-lookup.ts'
import type { Related } from '../plan/next-step.ts'
import type { BackedDisk, Parts } from '../plan/parts.ts'
import { placementOf } from '../plan/placement.ts'
import { shapeOf } from '../plan/shape.ts'
import { PROJECT_ASSIGNED } from '../plan/status.ts'
import type { MachineRun } from '../write/run.ts'
import { readUserData } from './bootstrap.ts'
import { readDomain } from './related.ts'

/** One at a time, so that the same fault is always the one reported, and no call outlives the run. */
const IN_TURN = 1

export async function resolveParts(run: MachineRun, prism: Prism, related: Related): Promise<Parts> {
  try {
    return await resolve(run, prism, related)
  } catch (error) {
    if (!(error instanceof Failure)) throw error
    // What seems to be missing may be in a field that is not read.
    const unsupported = unsupportedIn(run.object) ?? unsupportedIn(related.infrastructure)
    throw unsupported ? new RetryableError('Unsupported', `${error.message}, and ${unsupported}`) : error
  }
}

async function resolve(run: MachineRun, prism: Prism, related: Related): Promise<Parts> {
  const { spec } = run.object
  const shape = shapeOf(spec)
  const domain = await readDomain(run.c, related)
  const placement = placementOf(spec, related.machine.failureDomain, domain)
  const userData = await readUserData(run.c, run.object, run.vmName)
  const { element, subnets } = await findPlacement(prism, placement)
  const categories = await resolveCategories(prism, spec, related.cluster.name)
  const project = spec.project && (await resolveProject(run, prism, spec.project))
  const image = await usable(prism, await systemImage(prism, spec, related.machine))
  const { kind, name } = spec.bootstrapRef ?? {}
  const bootstrapImage =
    kind === 'Image' ? await usable(prism, await findImage(prism, { type: 'name', name })) : undefined
  const profiles = spec.gpus?.length ? await gpuProfilesOn(prism.session, element) : []
  const gpus = spec.gpus?.map((wanted) => chooseGpu(wanted, profiles)) ?? []
  const dataDisks = await mapConcurrently(shape.dataDisks, IN_TURN, async (placed): Promise<BackedDisk> => {
    const { dataSource, storageConfig } = placed.disk
    const container = storageConfig?.storageContainer
    return {
      ...placed,
      image: dataSource && (await findImage(prism, dataSource)),
      container: container && (await findContainer(prism, container, element)),
    }
  })
  return { ...shape, domain, element, subnets, categories, project, image, gpus, dataDisks, userData, bootstrapImage }
}

async function resolveCategories(prism: Prism, spec: MachineSpec, clusterName: string): Promise<string[]> {
  const own = await prism.ensureCategory(CATEGORY_KEY, clusterName)
  const additional = await mapConcurrently(
    spec.additionalCategories ?? [],
    IN_TURN,
    async ({ key = '', value = '' }) => {
      const id = key && value && (await prism.categoryId(key, value))
      if (id) return id
      throw new Failure(`no category has the key ${JSON.stringify(key)} and the value ${JSON.stringify(value)}`)
    },
  )
  return [...new Set([own, ...additional])]
}

async function resolveProject({ conditions }: MachineRun, prism: Prism, id: Id): Promise<string> {
  try {
    const project = await findProject(prism, id)
    conditions.met(PROJECT_ASSIGNED)
    return project
  } catch (error) {
    conditions.unmet(PROJECT_ASSIGNED, 'ProjectAssignationFailed', messageOf(error))
    throw error
  }
}

function systemImage(prism: Prism, { image, imageLookup }: MachineSpec, { version }: MachineFacts): Promise<string> {
  if (image) return findImage(prism, image)
  if (imageLookup) return lookUpImage(prism, imageQuery(imageLookup.format, imageLookup.baseOS, version))
  throw new Failure('the machine needs spec.image or spec.imageLookup')
}

async function usable(prism: Prism, image: string): Promise<string> {
  const isGoing = (await prism.recentTasksOn(image)).some(({ operation }) => operation === 'kImageDelete')
  if (isGoing) throw new Failure(`the image ${image} is being deleted`)
  return image
}

import { hash } from 'node:crypto'
import { messageOf } from 'ebbtide'
import type { ClusterFacts, MachineFacts } from '../../api/capi.ts'
import { type Id, type MachineSpec, type NutanixClusterObject, NutanixFailureDomain } from '../../api/index.ts'
import { unsupportedIn } from '../../api/unsupported.ts'
import { findContainer, findElement, findImage, findProject, findSubnet, lookUpImage } from '../../clients/lookups.ts'
import type { Prism } from '../../clients/prism/client.ts'
import { gpuProfilesOn } from '../../clients/prism/inventory.ts'
import { CATEGORY_KEY } from '../../cluster/write/run.ts'
import { Failure, RetryableError } from '../../errors.ts'
import { chooseGpu, type Gpu } from '../plan/gpus.ts'
import { imageQuery } from '../plan/image-lookup.ts'
import { type PlacedDisk, type Shape, shapeOf } from '../plan/shape.ts'
import { type MachineRun, PROJECT_ASSIGNED } from '../write/run.ts'
import { readUserData } from './bootstrap.ts'

/** The objects around a NutanixMachine. */
export interface Related {
  readonly machine: MachineFacts
  readonly cluster: ClusterFacts
  readonly infrastructure: NutanixClusterObject
}

export interface BackedDisk extends PlacedDisk {
  readonly image: string | undefined
  readonly container: string | undefined
}

/** A machine's spec, with everything that it names turned into Prism's ids. */
export interface Parts extends Shape {
  readonly element: string
  readonly subnets: readonly string[]
  readonly categories: readonly string[]
  readonly project: string | undefined
  readonly image: string
  readonly gpus: readonly Gpu[]
  readonly dataDisks: readonly BackedDisk[]
  readonly userData: Buffer | undefined
  readonly bootstrapImage: string | undefined
}

/** One at a time, so that the same fault is always the one reported, and no call outlives the run. */
async function inTurn<T, R>(items: readonly T[] | undefined, work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = []
  for (const item of items ?? []) results.push(await work(item))
  return results
}

/** Differs once something that the spec names has been replaced. */
export function digestOfIds({ element, subnets, project, image, bootstrapImage, dataDisks }: Parts): string {
  const disks = dataDisks.map(({ image, container }) => [image, container])
  return hash('sha256', JSON.stringify([element, subnets, project, image, bootstrapImage, disks])).slice(0, 16)
}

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
  const placement = await placementOf(run, related)
  const userData = await readUserData(run.c, run.object, run.vmName)
  const element = await findElement(prism, placement.cluster)
  const subnets = await inTurn(placement.subnets, (id) => findSubnet(prism, id, element))
  const categories = await resolveCategories(prism, spec, related.cluster.name)
  const project = spec.project && (await resolveProject(run, prism, spec.project))
  const image = await usable(prism, await systemImage(prism, spec, related.machine))
  const { kind, name } = spec.bootstrapRef ?? {}
  const bootstrapImage =
    kind === 'Image' ? await usable(prism, await findImage(prism, { type: 'name', name })) : undefined
  const profiles = spec.gpus?.length ? await gpuProfilesOn(prism.session, element) : []
  const gpus = spec.gpus?.map((wanted) => chooseGpu(wanted, profiles)) ?? []
  const dataDisks = await inTurn(shape.dataDisks, async (placed): Promise<BackedDisk> => {
    const { dataSource, storageConfig } = placed.disk
    const container = storageConfig?.storageContainer
    return {
      ...placed,
      image: dataSource && (await findImage(prism, dataSource)),
      container: container && (await findContainer(prism, container, element)),
    }
  })
  return { ...shape, element, subnets, categories, project, image, gpus, dataDisks, userData, bootstrapImage }
}

async function placementOf(
  { c, object }: MachineRun,
  { machine, infrastructure }: Related,
): Promise<{ cluster: Id; subnets: Id[] }> {
  const { cluster, subnet } = object.spec
  if (machine.failureDomain) {
    const domain = infrastructure.spec.failureDomains?.find(({ name }) => name === machine.failureDomain)
    if (domain) return domain
    // A name with a slash is KIND/NAME, for an object of yet another kind.
    if (machine.failureDomain.includes('/') || (await c.get(NutanixFailureDomain, machine.failureDomain))) {
      const message = `this provider does not support failure domains that are objects, as ${machine.failureDomain} is`
      throw new RetryableError('Unsupported', `${message}: put it in spec.failureDomains of the NutanixCluster`)
    }
    throw new Failure(
      `the NutanixCluster ${infrastructure.metadata.name} has no failure domain ${machine.failureDomain}`,
    )
  }
  if (cluster && subnet?.length) return { cluster, subnets: subnet }
  throw new Failure('a machine outside any failure domain needs both spec.cluster and spec.subnet')
}

async function resolveCategories(prism: Prism, spec: MachineSpec, clusterName: string): Promise<string[]> {
  const own = await prism.ensureCategory(CATEGORY_KEY, clusterName)
  const additional = await inTurn(spec.additionalCategories, async ({ key = '', value = '' }) => {
    const id = key && value && (await prism.categoryId(key, value))
    if (id) return id
    throw new Failure(`no category has the key ${JSON.stringify(key)} and the value ${JSON.stringify(value)}`)
  })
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

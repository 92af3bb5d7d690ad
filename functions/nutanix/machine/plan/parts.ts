import { hash } from 'node:crypto'
import type { Placement } from '../../api/index.ts'
import type { Gpu } from './gpus.ts'
import type { PlacedDisk, Shape } from './shape.ts'

export interface BackedDisk extends PlacedDisk {
  readonly image: string | undefined
  readonly container: string | undefined
}

/** A machine's spec, with everything that it names turned into Prism's ids. */
export interface Parts extends Shape {
  /** The Machine's failure domain, if it has one. */
  readonly domain: Placement | undefined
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

/** Differs once something that the spec names has been replaced. */
export function digestOfIds({ element, subnets, project, image, bootstrapImage, dataDisks }: Parts): string {
  const disks = dataDisks.map(({ image, container }) => [image, container])
  return hash('sha256', JSON.stringify([element, subnets, project, image, bootstrapImage, disks])).slice(0, 16)
}

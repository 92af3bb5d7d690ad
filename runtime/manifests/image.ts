import { UsageError } from '../util/errors.ts'

const HOST_PART = '[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?'
/** A first part is a registry only if it has a dot or a port. */
const REGISTRY = `${HOST_PART}((\\.${HOST_PART})+(:\\d+)?|:\\d+)`
const PATH_PART = '[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*'

/** As patterns that Go reads too. */
export const IMAGE_PARTS = {
  repository: `(${REGISTRY}/)?${PATH_PART}(/${PATH_PART})*`,
  tag: '\\w[\\w.-]{0,127}',
  digest: 'sha256:[0-9a-f]{64}',
} as const

const { repository, tag, digest } = IMAGE_PARTS
const IMAGE = new RegExp(`^(?<repository>${repository})(:(?<tag>${tag}))?(@(?<digest>${digest}))?$`)

export function splitImage(image: string): Partial<Record<keyof typeof IMAGE_PARTS, string>> {
  const parts = image.length > 512 ? undefined : IMAGE.exec(image)?.groups
  if (parts) return parts
  throw new UsageError(
    `--image is ${JSON.stringify(image)}: expected [REGISTRY/]NAME[:TAG][@sha256:DIGEST], with the name in lower case`,
  )
}

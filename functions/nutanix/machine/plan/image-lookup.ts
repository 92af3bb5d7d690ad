import { byteOrder, messageOf } from 'ebbtide'
import { RE2JS } from 're2js'
import type { Image } from '../../clients/prism/models.ts'
import { Failure } from '../../errors.ts'

export interface ImageQuery {
  readonly pattern: string
  /** Set when the format uses it. */
  readonly version: string | undefined
}

export function imageQuery(format: string, baseOS: string, machineVersion: string | undefined): ImageQuery {
  let version: string | undefined
  const pattern = format.replace(/\{\{(.*?)(\}\}|$)/gs, (action, inner: string, closing: string) => {
    const field = closing && inner.trim()
    if (field === '.BaseOS') return baseOS
    if (field !== '.K8sVersion') {
      throw new Failure(`imageLookup.format has ${action}, but takes only {{.BaseOS}} and {{.K8sVersion}}`)
    }
    version = machineVersion?.replace(/^v/, '')
    if (!version)
      throw new Failure('imageLookup.format needs a Kubernetes version, and the Machine has no spec.version')
    return version
  })
  return { pattern, version }
}

/** RE2 has Go's syntax, and takes linear time: the pattern is a tenant's and the process is everyone's. */
function compile(pattern: string): RE2JS {
  try {
    return RE2JS.compile(pattern)
  } catch (error) {
    const cause = messageOf(error)
    throw new Failure(
      `imageLookup gives ${JSON.stringify(pattern)}, which is not a usable regular expression: ${cause}`,
    )
  }
}

/** So that 1.30.1 does not find 1.30.10. */
function hasVersion(name: string, version: string): boolean {
  for (let at = name.indexOf(version); at >= 0; at = name.indexOf(version, at + 1)) {
    if (!/\d/.test(name.charAt(at + version.length))) return true
  }
  return false
}

export function newestMatch(images: readonly Image[], { pattern, version }: ImageQuery): Image {
  const expression = compile(pattern)
  const time = ({ createTime }: Image): number => Date.parse(createTime) || 0
  const [newest] = images
    .filter(({ name }) => expression.test(name) && (!version || hasVersion(name, version)))
    .sort((a, b) => time(b) - time(a) || byteOrder(a.extId, b.extId))
  if (newest) return newest
  throw new Failure(`no image has a name that matches ${JSON.stringify(pattern)}`)
}

import { messageOf, PermanentError, parseYaml } from 'ebbtide'
import { z } from 'zod'
import { VALUES_SECRET } from '../../api/names.ts'

const Values = z
  .object({
    _cluster: z
      .object({ 'wildcard-secret-name': z.string().nullish(), 'expose-ingress': z.string().nullish() })
      .nullish(),
  })
  .nullish()

/**
 * Where the platform's values say the wildcard certificate is. An empty name disables it; `undefined` means unknown.
 */
export function wildcardSourceIn(yaml: string | undefined): { namespace: string; name: string } | undefined {
  const values = Values.safeParse(parseQuietly(yaml ?? ''))
  if (!values.success)
    throw unreadable(`${values.error.issues[0]?.path.join('.') || 'the document'} has the wrong type`)
  const { 'wildcard-secret-name': name, 'expose-ingress': namespace } = values.data?._cluster ?? {}
  return typeof name === 'string' ? { namespace: namespace || 'tenant-root', name } : undefined
}

/** Drops the parser's errors, which can quote the Secret. */
function parseQuietly(yaml: string): unknown {
  try {
    return parseYaml(yaml)
  } catch (error) {
    throw unreadable(`it is not valid YAML${/ at line \d+, column \d+$/.exec(messageOf(error))?.[0] ?? ''}`)
  }
}

function unreadable(why: string): PermanentError {
  const where = `values.yaml in the Secret ${VALUES_SECRET.namespace}/${VALUES_SECRET.name}`
  return new PermanentError('InvalidValues', `wildcard replicas are not updated, as ${where} cannot be read: ${why}`)
}

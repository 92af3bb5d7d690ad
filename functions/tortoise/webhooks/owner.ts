import { byteOrder, type Context } from 'ebbtide'
import { TARGET_LABEL, targetLabelOf } from '../api/target-label.ts'
import { Tortoise } from '../api/tortoise.ts'

/** Without the CRD there is no Tortoise, and so no reason to block anyone's HPAs. */
export const AnyTortoise = Tortoise.optional()

type Reader = Pick<Context<typeof Tortoise>, 'list' | 'listMetadata'>

/**
 * Finds a Deployment's Tortoise: the one of the same name, or else the first by name. An admission review must not slow
 * down with each other Tortoise in the namespace, so only likely ones are read.
 */
export async function findClaimant(
  c: Reader,
  deployment: string,
  claims: (tortoise: Tortoise) => boolean,
): Promise<{ readonly tortoise?: Tortoise; readonly hasSeenAny: boolean }> {
  // Unlike `get`, this leaves out one that is invalid.
  const read = async (name: string): Promise<Tortoise | undefined> =>
    (await c.list(AnyTortoise, { fields: { 'metadata.name': name } }))[0]
  const namesake = await read(deployment)
  if (namesake && claims(namesake)) return { tortoise: namesake, hasSeenAny: true }

  // The cache may lag, and gives only names. A Tortoise lacks the label until its first pass, so those are asked for
  // first: one that gets it in between is then in the second answer.
  const isUnlabelled = { matchExpressions: [{ key: TARGET_LABEL, operator: 'DoesNotExist' }] }
  const unlabelled = await c.listMetadata(AnyTortoise, { labels: isUnlabelled, allowStale: true })
  const labelled = await c.listMetadata(AnyTortoise, {
    labels: { [TARGET_LABEL]: targetLabelOf(deployment) },
    allowStale: true,
  })
  const names = new Set([labelled, unlabelled].flatMap((list) => list.map(({ name }) => name).sort(byteOrder)))
  for (const name of names) {
    const tortoise = name === deployment ? undefined : await read(name)
    if (tortoise && claims(tortoise)) return { tortoise, hasSeenAny: true }
  }
  return { hasSeenAny: names.size > 0 || namesake !== undefined }
}

import { readFile } from 'node:fs/promises'
import { messageOf, type ObjectOf, PermanentError } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { type Config, mergeConfig, mergeRecordedConfig } from '../api/config.ts'
import type { Reader } from '../scope.ts'
import { DEFAULT_ETCD_SECRET, homeOf } from '../settings.ts'

export const USER_CONFIG = 'model-serving-config'
export const USER_KEY = 'config.yaml'
export const LAST_VALID = 'model-serving-config-last-valid'
/** The version of the record is in its key. */
export const LAST_VALID_KEY = 'v1.config.yaml'

type Judged = { readonly config: Config; readonly problem?: undefined } | { readonly problem: string }

export interface Layers {
  readonly defaults: string
  readonly user: ObjectOf<typeof ConfigMap> | undefined
}

/** The config in force: the user's, or the last valid one while the user's is not. */
export async function loadConfig(c: Reader<typeof ConfigMap>): Promise<Config> {
  const { defaults, user } = await readLayers(c)
  let judged = judge(defaults, user ? user.data?.[USER_KEY] : '')
  if (judged.problem !== undefined) {
    const { problem } = judged
    const record = await c.get(ConfigMap, { namespace: homeOf(c.settings), name: LAST_VALID })
    judged = judge(defaults, record?.data?.[LAST_VALID_KEY], mergeRecordedConfig)
    // Permanent, as a change to either ConfigMap triggers this key again.
    if (judged.problem !== undefined) {
      throw new PermanentError('InvalidConfig', `${USER_CONFIG} is invalid and no valid one is on record: ${problem}`)
    }
  }
  const { etcdSecretName: given } = c.settings
  const { config } = judged
  return { ...config, etcdSecretName: (given === DEFAULT_ETCD_SECRET && config.etcdSecretName) || given }
}

export async function readLayers(c: Reader<typeof ConfigMap>): Promise<Layers> {
  const [defaults, user] = await Promise.all([
    readDefaults(c),
    c.get(ConfigMap, { namespace: homeOf(c.settings), name: USER_CONFIG }),
  ])
  return { defaults, user }
}

/** Upstream mounts the file from that ConfigMap, which pins its images. Without a mount, the pins must still hold. */
async function readDefaults(c: Reader<typeof ConfigMap>): Promise<string> {
  try {
    return await readFile(c.settings.defaultsFile, 'utf8')
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
    const stored = await c.get(ConfigMap, { namespace: homeOf(c.settings), name: `${USER_CONFIG}-defaults` })
    return stored?.data?.['config-defaults.yaml'] ?? ''
  }
}

export function judge(
  defaults: string,
  user: string | undefined,
  merge: typeof mergeRecordedConfig = mergeConfig,
): Judged {
  if (user === undefined) return { problem: `it has no key ${USER_KEY}` }
  try {
    return { config: merge(defaults, user) }
  } catch (error) {
    const problem = messageOf(error)
    const isInherited = user === '' || judge(defaults, '').problem !== undefined
    return { problem: isInherited ? `in config-defaults.yaml beneath it, ${problem}` : problem }
  }
}

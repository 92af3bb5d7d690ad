import { readFileSync } from 'node:fs'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { messageOf, parseYaml } from 'ebbtide'
import { type Config, parseConfig, warningsOf } from './config.ts'

export interface ConfigFile {
  readonly config: Config
  readonly warnings: readonly string[]
}

export function readConfigFile(path: string | undefined): ConfigFile {
  try {
    const document =
      (path === undefined ? undefined : parseYaml(legacyHookDecode(readFileSync(path)), { keepSpelling: true })) ?? {}
    if (typeof document !== 'object' || Array.isArray(document)) throw new Error('expected lines of Key: value')
    const config = parseConfig({ ...document })
    return { config, warnings: warningsOf({ ...document }, config) }
  } catch (error) {
    throw new Error(`could not use the config file ${path}: ${messageOf(error)}`)
  }
}

import { readFileSync } from 'node:fs'
import { messageOf, parseYaml } from 'ebbtide'
import { type Config, parseConfig, warningsOf } from './config.ts'

export interface ConfigFile {
  readonly config: Config
  readonly warnings: readonly string[]
}

export function readConfigFile(path: string | undefined): ConfigFile {
  try {
    const document =
      (path === undefined ? undefined : parseYaml(decode(readFileSync(path)), { keepSpelling: true })) ?? {}
    if (typeof document !== 'object' || Array.isArray(document)) throw new Error('expected lines of Key: value')
    const config = parseConfig({ ...document })
    return { config, warnings: warningsOf({ ...document }, config) }
  } catch (error) {
    throw new Error(`could not use the config file ${path}: ${messageOf(error)}`)
  }
}

/** YAML may be UTF-16, which Windows PowerShell writes. */
function decode(bytes: Buffer): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)]
  return new TextDecoder(encoding).decode(bytes)
}

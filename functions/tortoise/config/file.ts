import { readFileSync } from 'node:fs'
import { messageOf, parseYaml } from 'ebbtide'
import { type Config, isConfigKey, parseConfig } from './config.ts'

export interface ConfigFile {
  readonly config: Config
  readonly unknownKeys: readonly string[]
}

export function readConfigFile(path: string | undefined): ConfigFile {
  try {
    const document = (path === undefined ? undefined : parseYaml(decode(readFileSync(path)))) ?? {}
    if (typeof document !== 'object' || Array.isArray(document)) throw new Error('expected lines of Key: value')
    return { config: parseConfig(document), unknownKeys: Object.keys(document).filter((key) => !isConfigKey(key)) }
  } catch (error) {
    throw new Error(`could not use the config file ${path}: ${messageOf(error)}`)
  }
}

/** YAML may be UTF-16, which Windows PowerShell writes. */
function decode(bytes: Buffer): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)]
  return new TextDecoder(encoding).decode(bytes)
}

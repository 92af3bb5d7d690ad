import { createRequire } from 'node:module'
import { dirname } from 'node:path'

/** The directory of the `ebbtide` package that is running, whether from source or built. */
export function packageRoot(): string {
  return dirname(createRequire(import.meta.url).resolve('ebbtide/package.json'))
}

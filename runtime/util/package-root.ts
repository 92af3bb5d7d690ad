import { createRequire } from 'node:module'
import { dirname } from 'node:path'

const require = createRequire(import.meta.url)

export interface OwnPackage {
  readonly version: string
  readonly files: readonly string[]
  readonly dependencies: { readonly zod: string }
  readonly devDependencies: { readonly typescript: string; readonly vitest: string }
}

/** The directory of the `ebbtide` package that is running, whether from source or built. */
export function packageRoot(): string {
  return dirname(require.resolve('ebbtide/package.json'))
}

export function ownPackage(): OwnPackage {
  return require('ebbtide/package.json')
}

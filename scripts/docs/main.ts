import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { generatedPages } from './pages.ts'

/* `npm run docs`: writes the generated pages of the reference. */

for (const [path, text] of await generatedPages()) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text)
}

import { existsSync, readFileSync } from 'node:fs'
import { expect } from 'vitest'
import { sets } from '../../functions/index.ts'

export const VERSION = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8')).version

export const SETS = await Promise.all(Object.values(sets).map(async (load) => (await load()).default))

/** `vitest run -u` rewrites the file. A line that goes or changes then breaks someone; a new one is a new promise. */
export async function expectAsReleased(name, lines) {
  const path = `snapshots/${VERSION}/${name}.txt`
  const existed = existsSync(new URL(path, import.meta.url))
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot(path)
  // Outside CI, Vitest writes a missing snapshot and passes.
  expect(existed, `${path} was missing: review and commit it`).toBe(true)
}

export const section = (heading, lines) => [heading, ...lines.map((line) => `  ${line}`)]

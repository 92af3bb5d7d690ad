import { hash } from 'node:crypto'
import { readdir, readFile, rename, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import type { PredictorRef, PredictorSource, SourcedPredictor } from 'ebbtide/modelmesh'

const POLL_MS = 500

/** Predictors as files on a shared volume: `NAMESPACE/NAME.json` holds a spec, and `NAME.status` beside it is written. */
export function directorySource(root: string): PredictorSource {
  const pathOf = ({ namespace, name }: PredictorRef, extension: string): string =>
    join(root, namespace, `${name}.${extension}`)

  async function get(ref: PredictorRef): Promise<SourcedPredictor | undefined> {
    const [spec, status] = await Promise.all(
      ['json', 'status'].map((extension) => readFile(pathOf(ref, extension), 'utf8').catch(ifMissing(undefined))),
    )
    // A volume that is not mounted must not read as every predictor being deleted.
    if (spec === undefined) return readdir(root).then(() => undefined)
    return { ...ref, spec: parsed(spec), status: parsed(status), version: hash('sha256', spec) }
  }

  async function search(namespace: string): Promise<SourcedPredictor[]> {
    const files = (await readdir(root)).includes(namespace) ? await readdir(join(root, namespace)) : []
    const names = files.flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? [])
    return (await Promise.all(names.map((name) => get({ namespace, name })))).filter((each) => each !== undefined)
  }

  return {
    id: 'dir',
    displayName: `the directory ${root}`,
    get,
    search,
    async saveStatus(predictor, status) {
      if ((await get(predictor))?.version !== predictor.version) return 'conflict'
      await writeFile(pathOf(predictor, 'new'), JSON.stringify(status))
      await rename(pathOf(predictor, 'new'), pathOf(predictor, 'status'))
      return 'done'
    },
    async watch(announce, signal) {
      for (let known = new Map<string, SourcedPredictor>(); ; await delay(POLL_MS, undefined, { signal })) {
        const directories = (await readdir(root, { withFileTypes: true })).filter((entry) => entry.isDirectory())
        const all = (await Promise.all(directories.map(({ name }) => search(name)))).flat()
        const current = new Map(all.map((each) => [pathOf(each, 'json'), each]))
        for (const [path, each] of new Map([...known, ...current])) {
          if (known.get(path)?.version !== current.get(path)?.version) await announce(each)
        }
        known = current
      }
    },
  }
}

function ifMissing<T>(fallback: T): (error: NodeJS.ErrnoException) => T {
  return (error) => {
    if (error.code === 'ENOENT') return fallback
    throw error
  }
}

/** The set checks the result, and gives a file that is not a spec the status `InvalidSpec`. */
function parsed<T>(text = ''): T {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''))
  } catch {
    return undefined as T
  }
}

import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { GENERATED } from '../manifests/chart/index.ts'
import { UsageError } from '../util/errors.ts'

/** Replaces a chart that was written there before. Files that someone added to it stay. */
export async function writeChart(directory: string, files: ReadonlyMap<string, string>): Promise<void> {
  const entries = await readdir(directory, { recursive: true }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return []
    throw error.code === 'ENOTDIR' ? new UsageError(`${directory} is not a directory`) : error
  })
  const isOurs = (file: string): Promise<boolean> =>
    readFile(join(directory, file), 'utf8').then(
      (text) => text.split('\n', 1).join().includes(GENERATED),
      () => false,
    )
  if (entries.length > 0 && !(await isOurs('Chart.yaml')))
    throw new UsageError(`${directory} is not empty, and holds no chart that this command wrote: give a new directory`)
  for (const file of entries.filter((each) => dirname(each) === 'templates'))
    if (await isOurs(file)) await rm(join(directory, file))
  for (const [file, text] of files) {
    await mkdir(dirname(join(directory, file)), { recursive: true })
    await writeFile(join(directory, file), text)
  }
}

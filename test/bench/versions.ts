import { functionSet, mapConcurrently, validator } from 'ebbtide'
import { CustomResourceDefinition } from 'ebbtide/kinds'
import { startSandbox, waitFor } from 'ebbtide/testing'
import { crdsOf } from '../../runtime/manifests/crd.ts'
import { Database, DatabaseV1, databaseVersions } from '../fixtures/sets/databases.ts'

/*
 * Objects are stored as v1, and a release then makes v2 the stored version. The bridge and the conversions run in this
 * process. "Listed" is the first list in v2, which converts every object. Both times are from the release's start.
 */

const SIZES = [1000, 10_000]

async function upgrade(objects) {
  const sandbox = await startSandbox({ controllers: false })
  try {
    const { kube } = sandbox
    await sandbox.apply(...crdsOf(functionSet('old', { any: validator(DatabaseV1, { validate() {} }) })))
    await mapConcurrently([...Array(objects).keys()], 8, (index) =>
      kube.create(DatabaseV1, { metadata: { namespace: 'default', name: `db-${index}` }, spec: { engine: 'pg' } }),
    )
    const startedAt = performance.now()
    const seconds = () => Number(((performance.now() - startedAt) / 1000).toPrecision(3))
    await sandbox.run(functionSet('databases', { convert: databaseVersions() }))
    await waitFor('a list', async () => (await kube.list(Database)).length === objects, '10m')
    const listedSeconds = seconds()
    const stored = async () => (await kube.get(CustomResourceDefinition, { name: 'databases.db.example.com' })).status
    await waitFor('the migration', async () => String((await stored()).storedVersions) === 'v2', '20m')
    return { objects, listedSeconds, migratedSeconds: seconds() }
  } finally {
    await sandbox.stop()
  }
}

export default async function measure() {
  const results = []
  for (const objects of SIZES) results.push(await upgrade(objects))
  return results
}

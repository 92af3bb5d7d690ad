import type { FunctionSet } from '../api/function-set.ts'
import type { SettingValues } from '../api/setting-values.ts'
import { openEnvironment } from '../host/environment.ts'
import type { Transport } from '../kube/transport.ts'
import { clusterContext } from '../server/run/context.ts'
import { Run } from '../server/run/run.ts'

/** Runs `read` with a function's context. It takes no Lease, and any write is refused before it is sent. */
export async function readAs<T>(
  set: FunctionSet,
  name: string,
  values: SettingValues,
  read: (context: unknown) => Promise<T>,
): Promise<T> {
  const declaration = set.functions.get(name)
  if (!declaration) throw new Error(`the set ${set.name} has no function "${name}"`)
  values.of(declaration.settings)
  const environment = await openEnvironment(set, values, { env: process.env })
  const send: Transport = (request) =>
    request.method === 'GET' ? environment.send(request) : Promise.reject(new Error('this command only reads'))
  const run = new Run({
    host: { ...environment, send, dryRun: true },
    name,
    declaration,
    key: {},
    log: environment.log,
  })
  try {
    return await read(clusterContext(run))
  } finally {
    run.end(new Error('the command has ended'))
    await environment.close()
  }
}

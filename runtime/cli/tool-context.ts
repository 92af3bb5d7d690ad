import type { FunctionSet, Member } from '../api/function-set.ts'
import { singleton } from '../api/functions.ts'
import type { Tool } from '../api/tool.ts'
import { type Environment, openEnvironment } from '../host/environment.ts'
import type { Transport } from '../kube/transport.ts'
import { clusterContext } from '../server/run/context.ts'
import { Run } from '../server/run/run.ts'
import { messageOf } from '../util/errors.ts'
import { findInstallation } from './find-installation.ts'
import type { SettingFlags } from './flags.ts'

/**
 * Runs `work` with the context that a tool asks for. It takes no Lease. Unless the tool declares writes of its own, any
 * write is refused before it is sent.
 */
export async function withToolContext<T>(
  set: FunctionSet,
  { readsAs, uses }: Tool,
  flags: SettingFlags,
  work: (context: unknown) => Promise<T>,
): Promise<T> {
  const name = readsAs ?? 'command'
  const declaration: Member | undefined = uses ? singleton({ ...uses, run() {} }) : set.functions.get(name)
  if (!declaration) throw new Error(`the set ${set.name} has no function "${name}"`)
  const values = flags.values(process.env)
  values.of(declaration.settings)
  const environment = await openEnvironment(set, values, { env: process.env })
  try {
    const send: Transport = (request) =>
      request.method === 'GET' ? environment.send(request) : Promise.reject(new Error('this command only reads'))
    const namespace = 'state' in declaration && declaration.state?.length ? await homeOf(environment) : undefined
    const home = namespace && { namespace, settings: flags.values({ ...process.env, POD_NAMESPACE: namespace }) }
    const host = { ...environment, ...home, ...(uses?.writes ? {} : { send, dryRun: true }) }
    const run = new Run({ host, name, declaration, key: {}, log: environment.log })
    return await work(clusterContext(run)).finally(() => run.end(new Error('the command has ended')))
  } finally {
    await environment.close()
  }
}

/** Where the state is, if that is not where the settings say. A reader who may not search for it is still served. */
async function homeOf(environment: Environment): Promise<string | undefined> {
  const { namespace, log } = environment
  const found = await findInstallation(environment, []).catch((error: unknown) =>
    log.warn({ error: messageOf(error) }, `looking for the state in ${namespace}`),
  )
  return found && found !== namespace ? found : undefined
}

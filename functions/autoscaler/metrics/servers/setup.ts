import type { Container } from 'ebbtide/types/core/v1'
import { reasons } from '../../model/reason.ts'
import type { Limits, ServerSetup, ServerTraits } from '../../model/server.ts'
import type { Target } from '../../model/variant.ts'
import { Flags, type Option } from '../launch/flags.ts'
import { type Recognised, serverNamed } from './recognise.ts'
import type { Launch, ModelServer } from './server.ts'
import { traitsOf } from './traits.ts'

const because = reasons({
  UnknownServerLabel: ({ value, known }: { value: string; known: string[] }) =>
    `the label llm-d.ai/engine-type is ${JSON.stringify(value)}, which is none of ${known.join(', ')}`,
  ServerAssumed: ({ server }: { server: string }) =>
    `no label, command or image names a model server, so ${server} is assumed`,
  ConfigFileUnread: ({ path, why }: { path: string; why: string }) => `the flags in ${path} are not known: ${why}`,
})

/** A server's file of further flags: those flags, or why they could not be had. */
export interface ConfigFile {
  readonly path: string
  readonly options: readonly Option[] | string
}

/** The file that the server is told to read further flags from, if any. */
export function configPathOf({ server, started }: Recognised): { container: Container; path: string } | undefined {
  const paths = started.flatMap(({ container, invocation }) => {
    const path = server.configFlag && new Flags([invocation]).text(...server.configFlag)
    return path ? { container, path } : []
  })
  return paths.at(-1)
}

export function limitsOf(launch: Launch): Limits {
  const { engines = 1, maxSequences, maxBatchedTokens = 2048, kvTokens = 0, cacheLayout = '' } = launch
  return forEngines({ engines: 1, maxSequences, maxBatchedTokens, kvTokens, cacheLayout }, engines)
}

/** The limits of a replica that has this many of the same engines. */
export function forEngines(limits: Limits, engines: number): Limits {
  const scale = (total: number): number => (total / limits.engines) * engines
  const { maxSequences, maxBatchedTokens, kvTokens, cacheLayout } = limits
  return {
    engines,
    maxSequences: scale(maxSequences),
    maxBatchedTokens: scale(maxBatchedTokens),
    kvTokens: scale(kvTokens),
    cacheLayout,
  }
}

/** Returns a function that works out how a workload's server is set up. A fleet's servers of one kind share their traits. */
export function setupReader(
  servers: readonly ModelServer[],
): (target: Target, recognised: Recognised, file?: ConfigFile) => ServerSetup {
  const traits = new Map<ModelServer, ServerTraits>(servers.map((server) => [server, traitsOf(server)]))
  return ({ accelerator, serverLabel }, { server, toldBy, started }, file) => {
    const { path = '', options = [] } = file ?? {}
    const invocations = started.map(({ invocation }) => invocation)
    const flags = new Flags(invocations, typeof options === 'string' ? [] : options)
    const launch = server.readFlags(flags, accelerator)
    const isMislabelled = serverLabel !== undefined && !serverNamed(serverLabel, servers)
    return {
      ...(traits.get(server) ?? traitsOf(server)),
      toldBy,
      limits: limitsOf(launch),
      servedNames: launch.servedNames ?? [],
      workersHaveEngines: launch.workersHaveEngines ?? false,
      assumptions: [
        ...(toldBy === 'default' ? [because.ServerAssumed({ server: server.name })] : []),
        ...(typeof options === 'string' ? [because.ConfigFileUnread({ path, why: options })] : []),
        ...flags.assumptions,
      ],
      problems: isMislabelled
        ? [because.UnknownServerLabel({ value: serverLabel, known: servers.map(({ name }) => name) })]
        : [],
    }
  }
}

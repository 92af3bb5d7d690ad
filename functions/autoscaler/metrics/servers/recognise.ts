import { posix } from 'node:path'
import type { Container } from 'ebbtide/types/core/v1'
import type { ServerSetup } from '../../model/server.ts'
import type { Target } from '../../model/variant.ts'
import { invocationsOf } from '../launch/invocations.ts'
import type { Invocation } from '../launch/shell.ts'
import { DEFAULT_SERVER } from './index.ts'
import type { ModelServer } from './server.ts'

/** A command, and the container that runs it. */
export interface Started {
  readonly container: Container
  readonly invocation: Invocation
}

export interface Recognised {
  readonly server: ModelServer
  readonly toldBy: ServerSetup['toldBy']
  /** The commands that hold the server's flags, without those of sidecars where they can be told apart. */
  readonly started: readonly Started[]
}

export function serverNamed(name: string | undefined, servers: readonly ModelServer[]): ModelServer | undefined {
  const wanted = name?.toLowerCase()
  return servers.find((server) => [server.name, ...(server.otherNames ?? [])].some((each) => each === wanted))
}

/** By the label, then by a command, then by an image. Of two servers that fit as well, the earlier wins. */
export function recognise({ serverLabel, template }: Target, servers: readonly ModelServer[]): Recognised {
  const containers = template.spec?.containers ?? []
  const all = containers.flatMap((container) =>
    invocationsOf(container).map((invocation) => ({ container, invocation })),
  )
  const labelled = serverNamed(serverLabel, servers)
  const candidates = labelled ? [labelled] : servers

  // A script may mention one server and start another. The command that starts one has the most words.
  const commands = all.flatMap((each) => {
    const server = best(candidates, (candidate) => -positionOf(candidate, each.invocation.words))
    return server ? { ...each, server } : []
  })
  const run = best(commands, ({ invocation }) => invocation.words.length)?.server
  if (run)
    return {
      server: run,
      toldBy: labelled ? 'label' : 'command',
      started: commands.filter(({ server }) => server === run),
    }

  const [pulled] = containers.flatMap(
    ({ image }) => best(candidates, (candidate) => placeInImage(candidate, image)) ?? [],
  )
  const server = labelled ?? pulled ?? DEFAULT_SERVER
  const started = pulled ? all.filter(({ container }) => Number.isFinite(placeInImage(server, container.image))) : all
  return { server, toldBy: labelled ? 'label' : pulled ? 'image' : 'default', started }
}

/** The first of those with the highest score. One that scores minus infinity does not count. */
function best<T>(items: readonly T[], scoreOf: (item: T) => number): T | undefined {
  let [found, highest]: [T | undefined, number] = [undefined, Number.NEGATIVE_INFINITY]
  for (const item of items) {
    const score = scoreOf(item)
    if (score > highest) [found, highest] = [item, score]
  }
  return found
}

/** The index of one of a server's commands among the words, or infinity. */
function positionOf({ commands }: ModelServer, words: readonly string[]): number {
  // With no `command`, the words begin with flags, whose values may be paths such as /opt/tritonserver.
  if (words[0]?.startsWith('--')) return Number.POSITIVE_INFINITY
  const positions = commands.map((command) => {
    const [path = '', ...rest] = command.split(/\s+/)
    const program = posix.basename(path)
    return words.findIndex((word, index) => {
      const name = posix.basename(word)
      const isProgram = name === program || (words[index - 1] === '-m' && name.startsWith(`${program}.`))
      return isProgram && rest.every((next, offset) => words[index + 1 + offset] === next)
    })
  })
  return Math.min(...positions.filter((position) => position >= 0))
}

/** Higher the later it is in the repository's path, as `vllm-team/sglang` is SGLang. The tag counts least. */
function placeInImage({ images, exceptImages = [] }: ModelServer, image = ''): number {
  const reference = image.toLowerCase()
  if (exceptImages.some((part) => reference.includes(part))) return Number.NEGATIVE_INFINITY
  const repository = reference.replace(/@.*/, '').replace(/:[^/]*$/, '')
  const places = images.flatMap((part) => {
    const start = repository.lastIndexOf(part)
    return start >= 0 ? start + part.length : reference.includes(part) ? -1 : []
  })
  return Math.max(...places)
}

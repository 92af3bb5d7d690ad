import type { z } from 'zod'
import { describeIssues, UsageError } from '../util/errors.ts'
import type { Context, NoWrites, ReadingContext, Writes, WritingContext } from './context.ts'
import type { Declarations } from './functions.ts'
import type { Kind } from './kind.ts'

export interface ToolCall<Options> {
  readonly options: Options
  readonly argument: string | undefined
  /** Goes to stderr. */
  progress(message: string): void
}

export interface ToolResult {
  readonly text: string
  /** What `--json` prints. By default `{ text }`. */
  readonly json?: unknown
  /** Ends the command with exit code 1, after the result is printed. */
  readonly hasFailed?: boolean
}

interface ToolHelp<Read extends Kind = Kind, W extends Writes = Writes, Values = unknown> {
  readonly summary: string
  readonly argument?: readonly [name: string, help: string]
  readonly flags?: readonly (readonly [flags: string, help: string])[]
  /** A function of the set. The tool takes its settings, and runs with its context on a connection that only reads. */
  readonly readsAs?: string
  /** In place of `readsAs`, what the tool itself uses. It acts as whoever runs it, and adds nothing to the RBAC. */
  readonly uses?: Pick<Declarations<Read, W, Values>, 'reads' | 'writes' | 'settings' | 'state'>
}

/** A command that a set adds to the command line. */
export interface Tool extends ToolHelp {
  run(call: ToolCall<unknown>, context: unknown): Promise<ToolResult>
}

/** By the name of each command. */
export type Tools = Readonly<Record<string, Tool>>

type ToolContext<Read extends Kind, W extends Writes, Values> = ReadingContext<Read, Values> &
  WritingContext<W> &
  Pick<Context<Read, W>, 'createOrPatch'>

/** `timeUnit` was typed as `--time-unit`. */
const flagOf = (option: string): string => option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)

/**
 * Declares a command. `options` parses its flags; the context is what `readsAs` or `uses` gives.
 *
 * @example
 * ```ts
 * const count = tool({
 *   summary: 'count the Deployments',
 *   uses: { reads: [Deployment] },
 *   run: async (_, c) => ({ text: `${(await c.listMetadata(Deployment)).length} Deployments` }),
 * })
 * export default functionSet('demo', { idle: singleton({ run() {} }) }, { tools: { count } })
 * ```
 */
export function tool<
  Options = unknown,
  Read extends Kind = never,
  W extends Writes = NoWrites,
  Values = unknown,
  Reader = ToolContext<Read, W, Values>,
>(
  definition: ToolHelp<Read, W, Values> & {
    readonly options?: z.ZodType<Options>
    run(call: ToolCall<Options>, context: Reader): ToolResult | Promise<ToolResult>
  },
): Tool {
  if (definition.readsAs !== undefined && definition.uses) throw new TypeError('a tool takes readsAs or uses, not both')
  return {
    ...(definition as ToolHelp),
    async run(call, context) {
      const parsed = definition.options?.safeParse(call.options) ?? { success: true, data: call.options as Options }
      if (!parsed.success) throw new UsageError(`--${describeIssues(parsed.error).replace(/^\w+(?=:)/, flagOf)}`)
      return definition.run({ ...call, options: parsed.data }, context as Reader)
    },
  }
}

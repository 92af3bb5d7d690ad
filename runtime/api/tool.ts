import type { z } from 'zod'
import { describeIssues, UsageError } from '../util/errors.ts'
import type { Declarations } from './functions.ts'

export interface ToolCall<Options> {
  readonly options: Options
  readonly argument: string | undefined
  /** Goes to stderr. */
  progress(message: string): void
}

export interface ToolResult {
  readonly text: string
  /** What `--json` prints. */
  readonly json: unknown
  /** Ends the command with exit code 1, after the result is printed. */
  readonly hasFailed?: boolean
}

interface ToolHelp {
  readonly summary: string
  readonly argument?: readonly [name: string, help: string]
  readonly flags?: readonly (readonly [flags: string, help: string])[]
  /** A function of the set. The tool takes its settings, and runs with its context on a connection that only reads. */
  readonly readsAs?: string
  /** In place of `readsAs`, for a tool that needs other things than any one function does. It adds nothing to the RBAC. */
  readonly uses?: Pick<Declarations, 'reads' | 'settings' | 'state'>
}

/** A command that a set adds to the command line. */
export interface Tool extends ToolHelp {
  run(call: ToolCall<unknown>, context: unknown): Promise<ToolResult>
}

/** `timeUnit` was typed as `--time-unit`. */
const flagOf = (option: string): string => option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)

/** Declares a command. `options` parses its flags; the context is what `readsAs` or `uses` gives. */
export function tool<Options, Reader = undefined>(
  definition: ToolHelp & {
    readonly options: z.ZodType<Options>
    run(call: ToolCall<Options>, context: Reader): Promise<ToolResult>
  },
): Tool {
  return {
    ...definition,
    run(call, context) {
      const parsed = definition.options.safeParse(call.options)
      if (!parsed.success) throw new UsageError(`--${describeIssues(parsed.error).replace(/^\w+(?=:)/, flagOf)}`)
      return definition.run({ ...call, options: parsed.data }, context as Reader)
    },
  }
}

import { Readable, Writable } from 'node:stream'
// By its file: the package's index loads every generated API, which takes longer than the rest of a cold start.
import { Exec } from '@kubernetes/client-node/dist/exec.js'
import { z } from 'zod'
import { BoundedText } from '../util/bounded-text.ts'
import type { Cluster } from './credentials.ts'
import { openStream } from './streams.ts'

export interface ExecRequest {
  readonly namespace: string
  readonly name: string
  readonly container: string | undefined
  readonly command: readonly string[]
  readonly stdin: string | Uint8Array | undefined
  readonly limitBytes: number
  readonly signal: AbortSignal
}

/** How a command in a container ended. */
export interface ExecResult {
  readonly exitCode: number
  readonly stdout: string
  readonly stderr: string
  /** One of the two passed `limitBytes`, and only its start is here. */
  readonly truncated: boolean
}

const ExecStatus = z.object({
  status: z.string().optional(),
  message: z.string().optional(),
  details: z
    .object({ causes: z.array(z.object({ reason: z.string().optional(), message: z.string().optional() })).optional() })
    .optional(),
})

/** Runs a command in a container until it exits. Throws if it could not be started, or its end was not seen. */
export async function execInPod(cluster: Cluster, request: ExecRequest): Promise<ExecResult> {
  const { namespace, name, container = '', command, stdin, limitBytes, signal } = request
  const action = `run ${command[0]} in Pod ${namespace}/${name}`
  const [stdout, stderr] = [new BoundedText(limitBytes), new BoundedText(limitBytes)]
  let status: unknown
  const stream = await openStream(cluster, {
    action,
    signal,
    open(config) {
      const input = stdin === undefined ? null : Readable.from([Buffer.from(stdin)])
      const streams = [into(stdout), into(stderr), input] as const
      return new Exec(config).exec(namespace, name, container, [...command], ...streams, false, (last) => {
        status = last
      })
    },
  })
  await stream.closed
  signal.throwIfAborted()
  const truncated = stdout.isTruncated || stderr.isTruncated
  return { exitCode: exitCodeIn(status, action), stdout: stdout.text(), stderr: stderr.text(), truncated }
}

/** What passes the limit is read and dropped, so that the command still gets to its exit code. */
function into(text: BoundedText): Writable {
  return new Writable({
    write(chunk: Buffer, _, done) {
      text.add(chunk)
      done()
    },
  })
}

function exitCodeIn(last: unknown, action: string): number {
  const status = ExecStatus.safeParse(last).data
  if (!status) throw new Error(`could not ${action}: the connection ended before the command did`)
  if (status.status === 'Success') return 0
  const code = status.details?.causes?.find(({ reason }) => reason === 'ExitCode')?.message
  if (code && /^-?\d+$/.test(code)) return Number(code)
  throw new Error(`could not ${action}: ${status.message ?? 'the kubelet gave no reason'}`)
}

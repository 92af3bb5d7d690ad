import { z } from 'zod'
import { PermanentError } from '../../api/outcome.ts'
import type { ExecOptions, LogOptions, PodAccess, PodLog, PodUse } from '../../api/pods.ts'
import { errorFromResponse } from '../../kube/errors.ts'
import { isNamespaceName } from '../../kube/names.ts'
import type { ObjectRef } from '../../kube/objects.ts'
import { withQuery } from '../../kube/paths.ts'
import type { ExecResult } from '../../kube/pod-exec.ts'
import { BoundedText } from '../../util/bounded-text.ts'
import { toMilliseconds } from '../../util/duration.ts'
import { describeIssues } from '../../util/errors.ts'
import { LIMITS } from '../../util/limits.ts'
import type { Run } from './run.ts'

const DEFAULT_LIMIT_BYTES = 1024 * 1024
/** A kubelet may send slightly more than `limitBytes`, and a refusal has a body too. */
const LOG_SLACK_BYTES = 64 * 1024

const Output = z.object({
  container: z.string().optional(),
  limitBytes: z.int().min(1).max(LIMITS.replyBytes).default(DEFAULT_LIMIT_BYTES),
})
const ExecCall = Output.extend({
  command: z
    .array(z.string(), "expected a program and its arguments, such as ['ls', '-l']")
    .refine(([program]) => program, 'it names no program'),
})
const LogCall = Output.extend({ tailLines: z.int().min(0).optional() })

export async function exec(
  run: Run,
  pod: string | ObjectRef,
  given: readonly string[],
  options: ExecOptions = {},
): Promise<ExecResult> {
  const execInPod = declared(run, 'exec')?.exec
  if (!execInPod) throw undeclared(run, 'exec', 'podExec')
  const place = locatePod(run, pod)
  const { command, container, limitBytes } = checked('exec', ExecCall, { ...options, command: given })
  if (run.host.dryRun)
    throw new PermanentError('DryRun', `a dry run cannot run ${command[0]} in a Pod: check c.dryRun before c.exec`)
  const { signal } = run
  return execInPod(run.host.cluster, { ...place, container, command, stdin: options.stdin, limitBytes, signal })
}

/** A log is a plain GET, which needs no library. */
export async function logs(run: Run, pod: string | ObjectRef, options: LogOptions = {}): Promise<PodLog> {
  if (!declared(run, 'logs')) throw undeclared(run, 'logs', 'podLogs')
  const { namespace, name } = locatePod(run, pod)
  const { container, limitBytes, tailLines } = checked('logs', LogCall, options)
  const { since, previous, timestamps } = options
  const sinceSeconds = since === undefined ? undefined : Math.max(1, Math.ceil(toMilliseconds(since, '"since"') / 1000))
  // One byte more tells a log that was cut from one that just fits.
  const query = { container, tailLines, sinceSeconds, previous, timestamps, limitBytes: limitBytes + 1 }
  const path = withQuery(`/api/v1/namespaces/${namespace}/pods/${name}/log`, query)
  const { status, body } = await run.kube.send({ method: 'GET', path, maxBytes: limitBytes + LOG_SLACK_BYTES })
  if (status >= 300)
    throw errorFromResponse(`read the log of Pod ${namespace}/${name}`, undefined, status, await body.text())
  const log = new BoundedText(limitBytes)
  for await (const chunk of body) log.add(chunk)
  return { text: log.text(), truncated: log.isTruncated }
}

function declared({ declaration }: Run, use: PodUse): PodAccess | undefined {
  return 'pods' in declaration ? declaration.pods?.find((access) => access.use === use) : undefined
}

function undeclared(run: Run, use: PodUse, access: string): PermanentError {
  return new PermanentError('Undeclared', `${run.name} uses c.${use} without declaring it: add ${access} to pods`)
}

function checked<T>(use: PodUse, schema: z.ZodType<T>, call: unknown): T {
  const { data, error } = schema.safeParse(call)
  if (error) throw new PermanentError('InvalidCall', `c.${use} was called wrongly: ${describeIssues(error)}`)
  return data
}

/** The library puts both names into the path as they are, so they are held to a Pod's own rule. */
function locatePod(run: Run, pod: string | ObjectRef): { readonly namespace: string; readonly name: string } {
  const { name, namespace = run.key.namespace }: ObjectRef = typeof pod === 'string' ? { name: pod } : pod
  if (typeof name !== 'string' || !/^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/.test(name))
    throw new PermanentError('InvalidCall', `${JSON.stringify(name)} cannot name a Pod: give its name or its metadata`)
  if (namespace === undefined)
    throw new PermanentError('NamespaceMissing', `the key of ${run.name} has no namespace: give one for Pod ${name}`)
  if (!isNamespaceName(namespace))
    throw new PermanentError('InvalidCall', `${JSON.stringify(namespace)} is not a valid namespace`)
  return { namespace, name }
}

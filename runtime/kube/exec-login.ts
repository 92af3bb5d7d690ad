import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { resolve } from 'node:path'
import { text } from 'node:stream/consumers'
import { isatty } from 'node:tty'
import { z } from 'zod'
import type { Clock } from '../util/clock.ts'
import { describeIssues } from '../util/errors.ts'
import type { JsonObject } from '../util/json.ts'
import { yamlBoolean } from '../util/yaml-boolean.ts'
import type { Credentials } from './credentials.ts'

const optional = z.string().nullish()

const Exec = z.object({
  apiVersion: z.string().default('client.authentication.k8s.io/v1'),
  command: z.string().min(1),
  args: z.array(z.string()).nullish(),
  env: z.array(z.object({ name: z.string(), value: z.string() })).nullish(),
  installHint: optional,
  provideClusterInfo: yamlBoolean.nullish(),
  interactiveMode: optional,
})
type Exec = z.output<typeof Exec>

const ExecCredential = z.object({
  status: z.object({
    token: optional,
    clientCertificateData: optional,
    clientKeyData: optional,
    expirationTimestamp: optional,
  }),
})

export interface LoginContext {
  /** Where a relative command starts from. */
  readonly directory: string
  /** What a plug-in that asks is told about the cluster. */
  readonly cluster: JsonObject
  readonly clock: Clock
}

interface ExecCredential {
  readonly credentials: Credentials
  readonly expiresAt: number
}

/**
 * Runs a kubeconfig's exec plug-in, and keeps its answer until that expires. The client library is not used for this:
 * it leaves out `KUBERNETES_EXEC_INFO`, never keeps an answer that has no expiry, and hides a prompt.
 */
export function execLogin(section: JsonObject, context: LoginContext): () => Promise<Credentials> {
  const parsed = Exec.safeParse(section)
  if (!parsed.success) throw new Error(`the kubeconfig's exec plug-in is invalid: ${describeIssues(parsed.error)}`)
  const exec = parsed.data
  let grant: ExecCredential | undefined
  return async () => {
    try {
      if (!grant || context.clock.now() >= grant.expiresAt) grant = grantIn(await outputOf(exec, context))
      return grant.credentials
    } catch (cause) {
      throw new Error(`could not log in with the kubeconfig's plug-in ${exec.command}`, { cause })
    }
  }
}

async function outputOf(exec: Exec, { directory, cluster }: LoginContext): Promise<string> {
  const interactive = exec.interactiveMode !== 'Never' && isatty(0)
  if (exec.interactiveMode === 'Always' && !interactive)
    throw new Error('it needs a terminal, since its interactiveMode is Always')
  const spec = { interactive, cluster: exec.provideClusterInfo ? cluster : undefined }
  const env = {
    ...process.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec }),
  }
  const command = exec.command.includes('/') ? resolve(directory, exec.command) : exec.command
  const child = spawn(command, exec.args ?? [], { env, stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'pipe'] })
  await once(child, 'spawn').catch((cause: unknown) => {
    throw exec.installHint ? new Error(exec.installHint.trim(), { cause }) : cause
  })
  let complaint = ''
  // Shown as it comes: it may be a prompt, or a code to type into a browser.
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    process.stderr.write(chunk)
    complaint = (complaint + chunk).slice(-1000)
  })
  const [output] = await Promise.all([text(child.stdout), once(child, 'close')])
  if (child.exitCode === 0) return output
  throw new Error(complaint.trim() || `it ended with ${child.signalCode ?? `code ${child.exitCode}`}`)
}

function grantIn(output: string): ExecCredential {
  let json: unknown
  try {
    json = JSON.parse(output)
  } catch {
    // Reported below: the parser's own message would quote the output, which can be a token.
  }
  const status = ExecCredential.safeParse(json).data?.status
  if (!status) throw new Error('it did not print an ExecCredential')
  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp } = status
  if (!token && !(cert && key)) throw new Error('it gave neither a token nor a certificate with its key')
  return {
    credentials: { headers: token ? { authorization: `Bearer ${token}` } : {}, tls: cert && key ? { cert, key } : {} },
    expiresAt: expirationTimestamp ? Date.parse(expirationTimestamp) : Number.POSITIVE_INFINITY,
  }
}

import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, relative, resolve, sep } from 'node:path'
import { settingsOf } from '../api/function-set.ts'
import type { KeyedFunction } from '../api/functions.ts'
import { kindsFor, USES } from '../api/kinds-used.ts'
import { clusterSettings } from '../host/settings/cluster.ts'
import type { KubeObject } from '../kube/objects.ts'
import { isSecretKind, type SecretValues } from '../kube/secret-values.ts'
import type { RunResult } from '../protocol/result.ts'
import type { Host } from '../server/run/host.ts'
import { UsageError } from '../util/errors.ts'
import { isJsonObject } from '../util/json.ts'
import { Capture } from './capture.ts'
import type { FunctionCall } from './command.ts'

const HIDDEN = '(hidden)'
/** It repeats the whole object, a Secret's values included. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'

export interface TestSaver {
  /** The host to run with. */
  readonly host: Host
  save(result: RunResult): Promise<void>
}

/** Called before the run, which may write. */
export function checkTestFile(file: string, { reference }: FunctionCall<unknown>): void {
  if (!existsSync(reference))
    throw new UsageError('--save-test needs a module that the test can import, such as operator.ts')
  if (!/\.(test|spec)\.m?[jt]s$/.test(file))
    throw new UsageError(`--save-test is "${file}": expected a name such as blog.test.ts`)
  if (existsSync(file)) throw new UsageError(`${file} exists: give --save-test a new file`)
}

export function testSaver(
  file: string,
  call: FunctionCall<unknown>,
  declaration: KeyedFunction,
  live: Host,
): TestSaver {
  const capture = new Capture(USES.flatMap((use) => kindsFor(declaration, use)))
  // The test's clock stands still, so the run's must too, for the two to write the same times.
  const now = live.now()
  return {
    host: { ...live, now: () => now, send: capture.around(live), sendsEveryApply: true },
    async save({ outcome, reads }) {
      const { secrets } = capture
      const secretSettings = settingsOf(call.set).flatMap((group) => call.values.secretsOf(group))
      for (const value of secretSettings) secrets.add(value)
      const objects = capture.objects(reads)
      const settings = Object.entries(settingsFor(call, declaration, live))
      const options = {
        ...(call.key && { key: call.key }),
        now: new Date(now).toISOString(),
        settings: Object.fromEntries(
          settings.map(([name, text]) => [name, secretSettings.includes(text) ? HIDDEN : text]),
        ),
        objects: objects.map((object) => tidied(object, call.set.name)),
      }
      // Anything may be made from a secret, such as a hash or a URL, and would differ once that is hidden.
      const hasSecrets =
        secretSettings.length > 0 || objects.some(isSecretKind) || capture.writes.some(({ kind }) => kind === 'Secret')
      const writes = capture.writes.map(({ body, ...write }) => (hasSecrets ? write : { ...write, body }))
      const literal = (value: unknown): string => toLiteral(masked(value, secrets))
      await mkdir(dirname(file), { recursive: true })
      const text = `import { runOnce } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import set from ${literal(importPath(file, call.reference))}

test(${literal(`${call.functionName} ${call.key}`.trim())}, async () => {
  const run = await runOnce(set, ${literal(call.functionName)}, ${literal(options)})

  expect(run.outcome, run.error).toBe(${literal(outcome)})
  expect(run.writes).toMatchObject(${literal(writes)})
})
`
      await writeFile(file, text, { flag: 'wx' })
    },
  }
}

function settingsFor(
  { set, values }: FunctionCall<unknown>,
  declaration: KeyedFunction,
  host: Host,
): Record<string, string> {
  const { CONTROLLER_INSTANCE, WATCH_NAMESPACE } = values.given([clusterSettings])
  const own = values.given([set.selection?.settings, declaration.settings].filter((group) => group !== undefined))
  return {
    ...own,
    ...(declaration.state?.length || declaration.emits?.length ? { POD_NAMESPACE: host.namespace } : {}),
    ...(CONTROLLER_INSTANCE && { CONTROLLER_INSTANCE }),
    ...(WATCH_NAMESPACE && { WATCH_NAMESPACE }),
  }
}

function importPath(file: string, module: string): string {
  const path = relative(dirname(resolve(file)), resolve(module)).replaceAll(sep, '/')
  return path.startsWith('../') ? path : `./${path}`
}

function tidied(object: KubeObject & { data?: object }, setName: string): object {
  const { managedFields = [], annotations: { [LAST_APPLIED]: _, ...annotations } = {}, ...rest } = object.metadata
  // `runOnce` takes an object to be the set's own work, unless it lists its managers.
  const isOthers = rest.ownerReferences && !managedFields.some(({ manager }) => manager?.startsWith(`${setName}/`))
  const metadata = {
    ...rest,
    ...(Object.keys(annotations).length > 0 && { annotations }),
    ...(isOthers && { managedFields: [] }),
  }
  if (!isSecretKind(object) || !object.data) return { ...object, metadata }
  return {
    ...object,
    metadata,
    data: undefined,
    stringData: Object.fromEntries(Object.keys(object.data).map((key) => [key, HIDDEN])),
  }
}

function masked(value: unknown, secrets: SecretValues): unknown {
  if (typeof value === 'string') return secrets.mask(value)
  if (Array.isArray(value)) return value.map((item) => masked(item, secrets))
  if (!isJsonObject(value)) return value
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, masked(field, secrets)]))
}

const WIDTH = 100

/** JSON in the usual style of TypeScript, with what fits on one line kept there. */
function toLiteral(value: unknown, indent = '  '): string {
  if (typeof value === 'string') {
    const escaped = JSON.stringify(value).slice(1, -1)
    return `'${escaped.replace(/\\.|'/g, (found) => ({ "'": "\\'", '\\"': '"' })[found] ?? found)}'`
  }
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  const inner = `${indent}  `
  const keyOf = (name: string): string =>
    name === '__proto__' ? `['${name}']` : /^[A-Za-z_$][\w$]*$/.test(name) ? name : toLiteral(name)
  const parts = Array.isArray(value)
    ? value.map((item) => toLiteral(item, inner))
    : Object.entries(value).flatMap(([name, field]) =>
        field === undefined ? [] : `${keyOf(name)}: ${toLiteral(field, inner)}`,
      )
  const [open, close, pad] = Array.isArray(value) ? ['[', ']', ''] : ['{', '}', parts.length > 0 ? ' ' : '']
  const line = `${open}${pad}${parts.join(', ')}${pad}${close}`
  if (!line.includes('\n') && indent.length + line.length <= WIDTH) return line
  return `${open}\n${parts.map((part) => `${inner}${part},\n`).join('')}${indent}${close}`
}

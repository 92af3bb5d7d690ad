import { join } from 'node:path'
import { waitOn } from '../sandbox/waiting.ts'
import type { Program, Workspace } from '../sandbox/workspace.ts'
import { packageRoot } from '../util/package-root.ts'
import type { SettingTexts } from './installation.ts'

/** An `ebbtide` process. */
export interface Launched extends Program {
  /** The addresses of its listeners: `functions`, or the bridge's `health`, `events`, `metrics` and `webhook`. */
  readonly urls: Readonly<Record<string, string>>
}

/** Starts a serving command, of this package or of a bundle, and waits until it has started. */
export async function launch(
  workspace: Workspace,
  args: readonly string[],
  env: SettingTexts,
  entry: string = join(packageRoot(), 'dist/runtime/cli/main.js'),
): Promise<Launched> {
  // Its addresses are read from its log, at level info.
  const variables = { PATH: process.env.PATH, ...env, LOG_LEVEL: env.LOG_LEVEL === 'debug' ? 'debug' : 'info' }
  const program = workspace.spawn(`ebbtide-${args[0]}`, process.execPath, [entry, ...args], variables)
  await waitOn(program, () => program.output().includes('"msg":"started"'))
  const listeners = program.output().matchAll(/"listener":"(\w+)","url":"([^"]+)"/g)
  const urls = [...listeners].map(([, name, url]) => [name, url])
  return Object.assign(program, { urls: Object.fromEntries(urls) })
}

import { basename } from 'node:path'
import { freePort, waitOn } from './waiting.ts'
import type { Program, Workspace } from './workspace.ts'

export interface ServerSetup {
  readonly command: string
  readonly args: readonly string[]
  /** All of its variables, given the port on 127.0.0.1 that it is to listen on. */
  env(port: number): Readonly<Record<string, string>>
  /** Answers with success once the server is ready, as for a readiness probe. */
  readonly readinessPath: string
}

/** An HTTP server that the sandbox started. */
export interface SandboxServer extends Program {
  readonly port: number
}

const PROBE_TIMEOUT_MS = 1000

/** Resolves when the server is ready. If it ends first, the error has what it last printed. */
export async function startServer(
  workspace: Workspace,
  { command, args, env, readinessPath }: ServerSetup,
): Promise<SandboxServer> {
  const port = await freePort()
  const program = workspace.spawn(basename(command), command, args, env(port))
  try {
    await waitOn(program, async () => {
      const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS)
      const response = await fetch(`http://127.0.0.1:${port}${readinessPath}`, { signal })
      await response.body?.cancel()
      return response.ok
    })
  } catch (error) {
    await program.stop()
    throw error
  }
  return Object.assign(program, { port })
}

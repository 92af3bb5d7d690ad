import { type ChildProcess, spawn } from 'node:child_process'
import { closeSync, openSync, readFileSync } from 'node:fs'
import { mkdtemp, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** A process that the sandbox started. */
export interface Program {
  readonly name: string
  readonly pid: number | undefined
  readonly isRunning: boolean
  /** Its exit code, or the signal that ended it. */
  readonly exited: Promise<number | string>
  /** All that it has printed. */
  output(): string
  tail(lines: number): string
  /** Sends the signal, `SIGKILL` by default, and waits for the end. */
  stop(signal?: NodeJS.Signals): Promise<number | string>
}

/*
 * The reaper reads the current list of process groups from a pipe. When the pipe closes, which the kernel sees to
 * however this process ends, it kills them, runs the script of `atEnd`, and removes the directory. So nothing is left even after SIGKILL.
 */
const REAPER = `
trap '' INT TERM HUP
while read -r line; do groups=$line; done
for group in $groups; do kill -9 "-$group" 2>/dev/null; done
[ ! -f "$1/at-end.sh" ] || /bin/sh "$1/at-end.sh"
for try in 1 2 3 4 5; do rm -rf "$1" 2>/dev/null && break; sleep 1; done
`

/** A temporary directory and a family of processes that go away together. */
export class Workspace {
  readonly directory: string
  readonly #reaper: ChildProcess
  readonly #reaped: Promise<unknown>
  readonly #programs = new Set<Program>()
  #started = 0
  #isClosed = false

  private constructor(directory: string) {
    this.directory = directory
    this.#reaper = spawn('/bin/sh', ['-c', REAPER, 'ebbtide-reaper', directory], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    })
    this.#reaped = endOf(this.#reaper)
    this.#reaper.stdin?.on('error', () => {})
  }

  static async create(parent: string = tmpdir()): Promise<Workspace> {
    if (process.platform === 'win32') throw new Error('the sandbox needs Linux or macOS; on Windows, use WSL')
    return new Workspace(await mkdtemp(join(parent, 'ebbtide-')))
  }

  /** Writes a file that only this user can read, and returns its path. */
  async write(name: string, content: string | Uint8Array): Promise<string> {
    const path = join(this.directory, name)
    await writeFile(path, content, { mode: 0o600 })
    return path
  }

  /** Has this shell script run once the programs have been killed, however this process ends. It replaces any other. */
  async atEnd(script: string): Promise<void> {
    await this.write('at-end.sh', script)
  }

  spawn(name: string, command: string, args: readonly string[], env: NodeJS.ProcessEnv = process.env): Program {
    if (this.#isClosed) throw new Error('the sandbox has stopped')
    const logFile = join(this.directory, `${name}.${++this.#started}.log`)
    const log = openSync(logFile, 'a')
    // In a group of its own, so that Ctrl-C reaches only us and the programs stop in the order that we choose.
    const child = spawn(command, args, { env, detached: true, stdio: ['ignore', log, log] })
    closeSync(log)
    const program: Program = {
      name,
      pid: child.pid,
      get isRunning() {
        return child.pid !== undefined && child.exitCode === null && child.signalCode === null
      },
      exited: endOf(child).finally(() => {
        this.#programs.delete(program)
        this.#tellReaper()
      }),
      output: () => readFileSync(logFile, 'utf8'),
      tail: (lines) => program.output().trim().split('\n').slice(-lines).join('\n'),
      stop(signal = 'SIGKILL') {
        child.kill(signal)
        return program.exited
      },
    }
    this.#programs.add(program)
    this.#tellReaper()
    return program
  }

  async close(): Promise<void> {
    this.#isClosed = true
    await Promise.all([...this.#programs].map((program) => program.stop()))
    this.#reaper.stdin?.end()
    await this.#reaped
  }

  #tellReaper(): void {
    this.#reaper.stdin?.write(`${[...this.#programs].flatMap(({ pid }) => pid ?? []).join(' ')}\n`)
  }
}

function endOf(child: ChildProcess): Promise<number | string> {
  return new Promise((resolve) => {
    child.once('exit', (code, signal) => resolve(code ?? signal ?? 'no status'))
    child.once('error', (error) => resolve(error.message))
  })
}

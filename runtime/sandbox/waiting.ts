import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import { type Duration, formatDuration, toMilliseconds } from '../util/duration.ts'
import { messageOf } from '../util/errors.ts'
import type { Program } from './workspace.ts'

type Falsy = false | undefined | null

/** Ends a wait at once, where any other error is tried again. */
class NonRetryableError extends Error {}

/**
 * Asks until `probe` gives something other than `false`, `undefined` or `null`, and returns that. A probe that throws
 * is asked again, and its last error is reported if time runs out.
 */
export async function waitFor<T>(
  what: string,
  probe: () => Promise<T | Falsy> | T | Falsy,
  timeout: Duration = '60s',
): Promise<T> {
  const timeoutMs = toMilliseconds(timeout, 'the timeout')
  const startedAt = performance.now()
  for (let pauseMs = 10; ; pauseMs = Math.min(pauseMs * 1.5, 200)) {
    let failure = ''
    try {
      const found = await probe()
      if (found !== false && found !== undefined && found !== null) return found
    } catch (error) {
      if (error instanceof NonRetryableError) throw error
      failure = `: ${messageOf(error)}`
    }
    if (performance.now() - startedAt > timeoutMs)
      throw new Error(`waited ${formatDuration(timeoutMs)} for ${what}${failure}`)
    await delay(pauseMs)
  }
}

/** As `waitFor`, but gives up as soon as the program has ended, and shows what it last printed. */
export function waitOn<T>(program: Program, probe: () => Promise<T | Falsy> | T | Falsy): Promise<T> {
  return waitFor(
    `${program.name} to start`,
    async () => {
      if (program.isRunning) return probe()
      throw new NonRetryableError(
        `${program.name} ended (${await program.exited}) while starting:\n${program.tail(10)}`,
      )
    },
    '2m',
  )
}

/** Waits for the program's end, and gives what it printed. Throws with the last of that unless it succeeded. */
export async function outputOf(program: Program): Promise<string> {
  const status = await program.exited
  if (status !== 0) throw new Error(`${program.name} failed (${status}):\n${program.tail(20)}`)
  return program.output()
}

/** From below the range of outgoing connections, so that none takes the port before its program binds it. */
export async function freePort(): Promise<number> {
  for (let tries = 1; ; tries++) {
    const port = randomInt(15_000, 32_000)
    const server = createServer().listen(port, '127.0.0.1')
    try {
      await once(server, 'listening')
      await once(server.close(), 'close')
      return port
    } catch (error) {
      if (tries === 100) throw error
    }
  }
}

/** Starts again when another process took one of the chosen ports first. */
export async function despitePortRaces<T>(start: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await start()
    } catch (error) {
      if (tries === 3 || !messageOf(error).includes('address already in use')) throw error
    }
  }
}

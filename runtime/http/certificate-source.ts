import { readFile } from 'node:fs/promises'
import { createSecureContext } from 'node:tls'
import { type Clock, sleep } from '../util/clock.ts'
import { messageOf } from '../util/errors.ts'
import type { Logger } from '../util/logger.ts'
import type { CertificateSource, KeyPair } from './listen.ts'

export interface Polling {
  readonly clock: Clock
  readonly log: Logger
  /** Stops the polling. */
  readonly signal: AbortSignal
}

/** Loads a certificate now, and again every `periodMs`. If a later load fails, the last good one keeps serving. */
export async function polledCertificate(
  load: () => Promise<KeyPair>,
  periodMs: number,
  { clock, log, signal }: Polling,
): Promise<CertificateSource> {
  const listeners: ((next: KeyPair) => void)[] = []
  const source = {
    current: await load(),
    onChange: (listener: (next: KeyPair) => void) => void listeners.push(listener),
  }
  async function poll(): Promise<void> {
    for (await sleep(clock, periodMs, signal); !signal.aborted; await sleep(clock, periodMs, signal)) {
      try {
        const next = await load()
        if (next.cert === source.current.cert) continue
        source.current = next
        for (const listener of listeners) listener(next)
        log.info('loaded a new certificate')
      } catch (error) {
        if (!signal.aborted)
          log.warn({ error: messageOf(error) }, 'could not refresh the certificate; keeping the last one')
      }
    }
  }
  void poll()
  return source
}

/** The kubelet swaps a mounted Secret through symbolic links, which file watchers follow unreliably. */
const FILE_POLL_MS = 2000

export function mountedCertificate(certFile: string, keyFile: string, polling: Polling): Promise<CertificateSource> {
  const load = async (): Promise<KeyPair> => {
    try {
      const pair = { cert: await readFile(certFile, 'utf8'), key: await readFile(keyFile, 'utf8') }
      // Throws if the two do not match, as when they were read on either side of a swap.
      createSecureContext(pair)
      return pair
    } catch (cause) {
      throw new Error(`could not load the certificate ${certFile} with the key ${keyFile}`, { cause })
    }
  }
  return polledCertificate(load, FILE_POLL_MS, polling)
}

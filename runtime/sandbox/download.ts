import { createHash, type Hash } from 'node:crypto'
import { createWriteStream } from 'node:fs'
import { chmod, rename } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { type Dispatcher, EnvHttpProxyAgent, interceptors, request } from 'undici'
import { z } from 'zod'
import { readText } from '../util/limits.ts'
import { parseYaml } from '../util/yaml.ts'
import type { Release } from './releases.ts'

export interface DownloadOptions {
  /** Serves `https://HOST/PATH` as `MIRROR/HOST/PATH`. */
  readonly mirror: string | undefined
  /** An empty directory on the destination's file system. */
  readonly scratch: string
  readonly progress: (message: string) => void
}

const SILENCE_MS = 30_000
const CHECKSUMS_BYTES = 1024 * 1024

/** Fetches a release and checks it against the makers' checksum. Nothing reaches `destination` unless it matches. */
export async function download(release: Release, destination: string, options: DownloadOptions): Promise<void> {
  const { mirror, scratch, progress } = options
  const agent = new EnvHttpProxyAgent({ headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS })
  const dispatcher = agent.compose(interceptors.redirect({ maxRedirections: 5 }))
  const get = async (original: string): Promise<Dispatcher.ResponseData> => {
    const url = mirror ? original.replace('https:/', mirror.replace(/\/$/, '')) : original
    const response = await request(url, { dispatcher }).catch((cause: unknown) => {
      throw new Error(`could not fetch ${url}`, { cause })
    })
    if (response.statusCode === 200) return response
    await response.body.dump()
    throw new Error(`${url} answered ${response.statusCode}`)
  }
  try {
    const name = basename(release.url)
    const published = await readText((await get(release.checksumsUrl)).body, CHECKSUMS_BYTES, 'the checksum file')
    const isIndex = release.checksumsUrl.endsWith('.yaml')
    const expected = (isIndex ? checksumInIndex : checksumInLines)(name, published)
    if (!expected) throw new Error(`no checksum is published for ${name}`)
    const file = join(scratch, name)
    const onShare = (share: number): void => progress(`Downloading ${name}: ${share}%`)
    const actual = await save(await get(release.url), file, createHash(isIndex ? 'sha512' : 'sha256'), onShare)
    if (actual !== expected)
      throw new Error(`the checksum of ${name} is ${actual}, but its makers published ${expected}`)
    if (release.member) await (await import('tar')).extract({ file, cwd: scratch, strict: true }, [release.member])
    const program = release.member ? join(scratch, release.member) : file
    await chmod(program, 0o755)
    await rename(program, destination)
  } finally {
    await agent.destroy()
  }
}

/** Reads a bare digest, or `sha256sum`'s lines of a digest and a name. */
function checksumInLines(name: string, published: string): string | undefined {
  for (const line of published.split('\n')) {
    const [, digest, file] = /^([0-9a-f]{64})(?:\s+\*?(\S+))?$/i.exec(line.trim()) ?? []
    if (digest && basename(file ?? name) === name) return digest.toLowerCase()
  }
  return undefined
}

const Index = z.object({ releases: z.record(z.string(), z.record(z.string(), z.object({ hash: z.string() }))) })

function checksumInIndex(name: string, published: string): string | undefined {
  const { releases } = Index.parse(parseYaml(published))
  return Object.values(releases).find((archives) => archives[name])?.[name]?.hash
}

async function save(
  { body, headers }: Dispatcher.ResponseData,
  file: string,
  hash: Hash,
  onShare: (percent: number) => void,
): Promise<string> {
  const total = Number(headers['content-length'])
  let received = 0
  let reported = 0
  onShare(0)
  async function* measured(): AsyncGenerator<Buffer> {
    for await (const chunk of body) {
      hash.update(chunk)
      received += chunk.length
      const share = Math.floor((received / total) * 4) * 25
      if (share > reported) onShare(share)
      reported = share
      yield chunk
    }
  }
  await pipeline(measured, createWriteStream(file))
  return hash.digest('hex')
}

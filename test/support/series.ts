import { Agent, request } from 'undici'

/** The series of one metric, as `{ ...labels, value }`. */
export function seriesIn(text, name) {
  return text.split('\n').flatMap((line) => {
    const [, found, labels = '', value] = /^([\w:]+)(?:\{(.*)\})? (\S+)$/.exec(line) ?? []
    if (found !== name) return []
    const pairs = [...labels.matchAll(/(\w+)=("(?:[^"\\]|\\.)*")/g)].map(([, label, quoted]) => [
      label,
      JSON.parse(quoted),
    ])
    return { ...Object.fromEntries(pairs), value: Number(value) }
  })
}

/** The queries that a sandbox's Prometheus has answered, by its own count. */
export async function queriesCounted({ url }, ca) {
  const dispatcher = new Agent({ connect: { ca }, pipelining: 0 })
  const { body } = await request(new URL('/metrics', url), { dispatcher })
  const requests = seriesIn(await body.text(), 'prometheus_http_requests_total')
  return requests.filter(({ handler }) => handler === '/api/v1/query').reduce((sum, { value }) => sum + value, 0)
}

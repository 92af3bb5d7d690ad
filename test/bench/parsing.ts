import { matchesSelector, parseYaml } from 'ebbtide'

const times = (count, line) => Array.from({ length: count }, (_, index) => line(index))

/** Each makes a text of about `count` times 10 bytes. */
const INPUTS = {
  keys: [parseYaml, (count) => times(count, (index) => `k${index}: 1`).join('\n')],
  flowKeys: [parseYaml, (count) => `{${times(count, (index) => `k${index}: 1`)}}`],
  anchors: [
    parseYaml,
    (count) =>
      [...times(count, (index) => `- &a${index} 1`), ...times(1000, (index) => `- *a${count - 1 - index}`)].join('\n'),
  ],
  errors: [parseYaml, (count) => times(count, () => 'a: b: c: d').join('\n')],
  blanks: [parseYaml, (count) => `a: b${' '.repeat(count * 10)}c`],
  clauses: [(text) => matchesSelector(text, {}), (count) => times(count, (index) => `k${index}=v`).join()],
  spaces: [(text) => matchesSelector(text, {}), (count) => `a${' '.repeat(count * 10)}b`],
}

/** How the time to parse grows when a tenant's text grows tenfold. Linear is 10. */
export default function parsing() {
  const quickest = (parse, text) =>
    Math.min(
      ...times(3, () => {
        const startedAt = performance.now()
        try {
          parse(text)
        } catch {
          // A refusal takes time too.
        }
        return performance.now() - startedAt
      }),
    )
  const figures = Object.entries(INPUTS).map(([name, [parse, make]]) => {
    const [small, large] = [7000, 70_000].map((count) => quickest(parse, make(count)))
    return [name, { largeMs: Math.round(large), ratio: Number((large / small).toFixed(1)) }]
  })
  return Object.fromEntries(figures)
}

import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'

/** Each part of the runtime imports only from the rows above its own. */
const LAYERS = [
  ['util', 'openapi'],
  ['kube', 'prometheus'],
  ['protocol', 'state'],
  ['api', 'http'],
  ['bridge', 'server', 'manifests', 'index.ts', 'kinds.ts', 'schemas.ts'],
  ['host', 'sandbox'],
  ['testing'],
  ['cli'],
]

function importsUnder(directory) {
  const files = readdirSync(directory, { recursive: true }).filter((file) => /(?<!\.test)\.ts$/.test(file))
  return files.flatMap((file) => {
    const from = join(directory, file)
    const found = readFileSync(from, 'utf8').matchAll(/(?:from |import\(|^import )'([^']+)'/gm)
    return [...found].map(([, target]) => ({ from, to: target.startsWith('.') ? join(dirname(from), target) : target }))
  })
}

const partOf = (path) => path.split('/')[1]
const layerOf = (path) => LAYERS.findIndex((parts) => parts.includes(partOf(path)))
const runtime = importsUnder('runtime')

test("the runtime's imports point one way", () => {
  const across = runtime.filter(({ from, to }) => to.startsWith('runtime/') && partOf(from) !== partOf(to))
  expect(across.length).toBeGreaterThan(100)
  expect(across.filter(({ from, to }) => layerOf(to) < 0 || layerOf(to) >= layerOf(from))).toEqual([])
})

test('no two folders of the runtime import each other, even by way of others', () => {
  const edges = runtime
    .filter(({ to }) => to.startsWith('runtime/'))
    // The entry points at the top belong to no folder.
    .filter(({ from, to }) => dirname(from) !== dirname(to) && dirname(from) !== 'runtime')
    .map(({ from, to }) => [dirname(from), dirname(to)])
  // What is left once every folder that imports none of the rest has been taken away is on a cycle.
  let left = edges
  for (let size = -1; size !== left.length; ) {
    size = left.length
    const importing = new Set(left.map(([from]) => from))
    const imported = new Set(left.map(([, to]) => to))
    left = left.filter(([from, to]) => importing.has(to) && imported.has(from))
  }
  expect(new Set(edges.flat()).size).toBeGreaterThan(20)
  expect([...new Set(left.map((edge) => edge.join(' imports ')))]).toEqual([])
})

test('the bridge knows nothing of function code', () => {
  expect(runtime.filter(({ from, to }) => partOf(from) === 'bridge' && to.startsWith('runtime/api'))).toEqual([])
})

test("only the command's entry point imports the shipped sets", () => {
  const naming = runtime.filter(({ to }) => to.startsWith('functions/'))
  expect([...new Set(naming.map(({ from }) => from))]).toEqual(['runtime/cli/main.ts'])
})

/** Each folder of the autoscaler imports only from the rows above its own. */
const AUTOSCALER = [
  ['model'],
  ['settings.ts'],
  ['api', 'metrics'],
  ['config', 'store'],
  ['cluster', 'policies'],
  ['allocate', 'declarations'],
  ['guard', 'publish'],
  ['cycle', 'scale-from-zero'],
  ['handlers'],
  ['index.ts'],
  ['tools'],
]

test("the autoscaler's imports point one way", () => {
  const folderOf = (path) => path.split('/')[2]
  const rowOf = (path) => AUTOSCALER.findIndex((folders) => folders.includes(folderOf(path)))
  const across = importsUnder('functions/autoscaler').filter(
    ({ from, to }) => to.startsWith('functions/') && folderOf(from) !== folderOf(to),
  )
  expect(across.length).toBeGreaterThan(100)
  expect(across.filter(({ from, to }) => rowOf(to) < 0 || rowOf(to) >= rowOf(from))).toEqual([])
})

test('only its list names a policy, a model server or a source of declarations', () => {
  const seams =
    /^functions\/autoscaler\/(policies\/(wva|forecast)\/|metrics\/servers\/(vllm|sglang|tgi|tr[it][tl]|llama)|declarations\/(annotations|variant-autoscaling|model-autoscaler))/
  const naming = importsUnder('functions/autoscaler').filter(({ from, to }) => seams.test(to) && !seams.test(from))
  expect([...new Set(naming.map(({ from }) => from.replace('functions/autoscaler/', '')))].sort()).toEqual([
    'declarations/index.ts',
    // These three report the gauges of one source each.
    'handlers/annotated.ts',
    'handlers/model.ts',
    'handlers/variant.ts',
    'metrics/servers/index.ts',
    'policies/index.ts',
  ])
})

test.each(readdirSync('functions').filter((name) => name !== 'index.ts'))(
  "the %s set imports only itself, libraries and the runtime's public entry points",
  (set) => {
    const isAllowed = (to) =>
      to.startsWith(`functions/${set}/`) ||
      /^ebbtide(\/(kinds|prometheus|schemas|testing|types\/\w+\/v\d))?$/.test(to) ||
      !/^(ebbtide|functions|runtime|test|examples)\b/.test(to)
    expect(importsUnder(`functions/${set}`).filter(({ to }) => !isAllowed(to))).toEqual([])
  },
)

import { cp, readFile, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { ConfigMap } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { VariantAutoscaling } from '../../../functions/autoscaler/api/variant-autoscaling.ts'
import { ROOT, startProgram, temporaryDirectory } from '../../support/cli.ts'
import { condition, useSandbox } from '../../support/sandbox.ts'
import { decisionOf, useFleet } from './fleet.ts'

const sandbox = useSandbox()
const fleet = useFleet(sandbox)

async function run(program, args, options) {
  const { code, stdout, stderr } = await startProgram(program, args, options).done
  expect(code, stdout + stderr).toBe(0)
  return stdout
}

/**
 * Does to a copy of the source what the manual says: adds each of its files, and names it in its list. One more file
 * has the toy server with a counter of finished requests.
 */
async function buildWithToys() {
  const copy = await temporaryDirectory()
  for (const name of ['runtime', 'functions', 'package.json', 'tsconfig.json'])
    await cp(join(ROOT, name), join(copy, name), { recursive: true })
  await symlink(join(ROOT, 'node_modules'), join(copy, 'node_modules'))
  const manual = await readFile(join(ROOT, 'docs/how-to/autoscaler/extend.md'), 'utf8')
  const toys = [...manual.matchAll(/```ts title="(.*)\/(.*)"\n([\s\S]*?export const (\w+)[\s\S]*?)```/g)]
  expect(toys).toHaveLength(2)
  const counting = `import { toy } from './toy.ts'
export const counting = { ...toy, name: 'counting', commands: [], images: [], metrics: { ...toy.metrics, finished: ['toy_finished_total'] } }`
  toys.push(['', 'functions/autoscaler/metrics/servers', 'counting.ts', counting, 'counting'])
  for (const [, folder, file, source, name] of toys) {
    await writeFile(join(copy, folder, file), source)
    const list = join(copy, folder, 'index.ts')
    const listed = (await readFile(list, 'utf8')).replace(/\[\] = \[/, `$&${name}, `)
    await writeFile(list, `import { ${name} } from './${file}'\n${listed}`)
  }
  await run(join(ROOT, 'node_modules/.bin/tsc'), [], { cwd: copy })
  return copy
}

test('a policy and a model server are each one file and one entry in a list', async () => {
  const namespace = await sandbox.namespace()
  const metrics = ({ name }, { running }) =>
    Object.entries({ running, waiting: 3 }).map(
      ([what, value]) => `toy_${what}{namespace="${namespace}",pod="${name}"} ${value}`,
    )
  const toy = { container: { command: ['toy-server', '--slots', '12'] }, metrics }
  const [copy] = await Promise.all([
    buildWithToys(),
    fleet.configure(namespace, { default: 'policy: concurrency\nrequestsPerReplica: 4' }),
    fleet.serve(namespace, 'v', 1, { running: 9 }, {}, toy),
    fleet.serve(namespace, 'flooded', 1, { running: 900 }, {}, toy),
    fleet.serve(
      namespace,
      'unheard',
      3,
      { running: 'NaN' },
      {},
      { ...toy, metrics: (pod) => metrics(pod, { running: 0 }).slice(1) },
    ),
  ])
  const env = {
    PATH: process.env.PATH,
    ...fleet.settings,
    KUBECONFIG: sandbox.kubeconfig,
    POD_NAMESPACE: namespace,
    WATCH_NAMESPACE: namespace,
  }
  const ebbtide = (...args) => run(process.execPath, ['dist/runtime/cli/main.js', ...args], { cwd: copy, env })
  const va = (name) => sandbox.kube.get(VariantAutoscaling, { namespace, name })

  await ebbtide('invoke', 'autoscaler/evaluate')
  expect(condition(await va('v'), 'OptimizationReady').message).toBe('Sized for 4 requests on each replica')
  // The policy knows of neither bounds nor missing data. The guard holds both.
  expect((await Promise.all(['v', 'flooded', 'unheard'].map(va))).map(decisionOf)).toEqual([3, 5, 3])
  const learned = await sandbox.kube.get(ConfigMap, { namespace, name: 'autoscaler.learned' })
  expect(JSON.parse(learned.data['part.json']).entries).toContainEqual([
    `peaks ${namespace}/v`,
    { at: expect.any(Number), requests: 12 },
  ])

  const explained = await ebbtide('autoscaler', 'explain', `${namespace}/v`)
  for (const text of [
    `${namespace}/v (concurrency)`,
    'Rule: Sized for 4 requests on each replica',
    'Server: toy, by command',
    'running requests over its limit of 12 stand for it',
    'meanRunning 9',
    `requestsPerReplica  4  ${namespace}/wva-saturation-scaling-config, key default`,
  ])
    expect(explained).toContain(text)

  const simulated = async (server) => {
    const variants = [{ name: 'v', gpu: 'L4', maxReplicas: 20, server }]
    await writeFile(join(copy, 'fleet.yaml'), JSON.stringify({ variants, settings: { requestsPerReplica: 20 } }))
    return JSON.parse(await ebbtide('autoscaler', 'simulate', '--fleet', 'fleet.yaml', '--json')).policies
  }
  const [onToy, onCounting, onVllm] = [await simulated('toy'), await simulated('counting'), await simulated('vllm')]
  expect(onToy.concurrency.scalings).toBeGreaterThan(0)
  // The guard holds some shrinking back by the request rate, which the toy can only tell once it has a counter.
  expect(onCounting.concurrency).toEqual(onVllm.concurrency)
  expect(onToy.concurrency).not.toEqual(onVllm.concurrency)
  // The toy has no series for its KV cache, so a policy that reads one decides otherwise.
  expect(onToy.token).not.toEqual(onVllm.token)
})

import { cp, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { sets } from '../../../functions/index.ts'
import { ROOT, temporaryDirectory } from '../../support/cli.ts'
import { knativeRefusals } from '../knative-rules.ts'
import { WIDGETS } from '../processes.ts'
import {
  attempt,
  documentsIn,
  file,
  idOf,
  installKnative,
  objects,
  printed,
  run,
  sandbox,
  startBridge,
  webhooksOf,
} from './tools.ts'

const HOME = 'workload-variant-autoscaler-system'
const EVERYTHING = `${ROOT}test/fixtures/sets/serverless.ts`

async function overlay(set, kustomization, files = {}) {
  const directory = await temporaryDirectory()
  await cp(`${ROOT}knative/${set}`, join(directory, 'base'), { recursive: true })
  const all = { 'kustomization.yaml': JSON.stringify({ resources: ['base'], ...kustomization }), ...files }
  for (const [name, text] of Object.entries(all)) await writeFile(join(directory, name), text)
  return attempt('kubectl', 'kustomize', directory)
}

/** Every map of labels to match, or list of expressions, at any depth. */
function selectorsIn(value, key = '') {
  if (typeof value !== 'object' || value === null) return []
  return /selector$/i.test(key) ? [value] : Object.entries(value).flatMap(([name, each]) => selectorsIn(each, name))
}

const selects = ({ matchLabels }, labels) => Object.entries(matchLabels).every(([key, value]) => labels[key] === value)

describe('an overlay on a shipped base', () => {
  test.each([
    ['commonLabels', { commonLabels: { team: 'a' } }],
    ['labels with selectors', { labels: [{ pairs: { team: 'a' }, includeSelectors: true }] }],
    ['labels with templates', { labels: [{ pairs: { team: 'a' }, includeTemplates: true }] }],
  ])('reaches the Knative Service with its generators and %s', async (_, labels) => {
    const generate = (...names) => names.map((name) => ({ name: `autoscaler-${name}`, literals: ['A=b'] }))
    const { stdout, stderr } = await overlay('autoscaler', {
      ...labels,
      namespace: HOME,
      configMapGenerator: generate('settings', 'files'),
      secretGenerator: generate('secret-settings', 'secret-files'),
    })
    const all = documentsIn(stdout)
    const service = all.find(({ apiVersion }) => apiVersion === 'serving.knative.dev/v1')
    expect(Object.keys(service.spec), stderr).toEqual(['template'])
    expect(knativeRefusals(service)).toEqual([])
    const { metadata, spec } = service.spec.template
    const generated = all.filter(({ data }) => data?.A).map((each) => each.metadata.name)
    expect(generated.filter((name) => JSON.stringify(spec).includes(`"${name}"`))).toEqual(
      Array(4).fill(expect.stringMatching(/-\w{10}$/)),
    )
    const named = (kind, name) =>
      all.find((each) => each.kind === kind && each.metadata.name === `autoscaler-${name}`).spec
    const bridge = named('Deployment', 'bridge').template.metadata.labels
    const policy = named('NetworkPolicy', 'functions')
    expect([
      metadata.labels.team,
      selects(policy.podSelector, metadata.labels),
      selects(policy.ingress[0].from[0].podSelector, bridge),
      named('Service', 'bridge').selector.team,
    ]).toEqual(['a', true, true, named('Deployment', 'bridge').selector.matchLabels.team])
  })

  test.each(Object.keys(sets).flatMap((set) => ['namePrefix', 'nameSuffix'].map((field) => [set, field])))(
    'of %s fails for a %s, with the cause',
    async (set, field) => {
      expect(await overlay(set, { [field]: 'x' })).toMatchObject({
        code: 1,
        stdout: '',
        stderr: expect.stringContaining(`${field} cannot rename an Ebbtide set`),
      })
    },
  )

  test('takes a second instance that leaves out the CRDs and the namespace', async () => {
    const second = await printed(
      'autoscaler',
      '--image=set',
      '--controller-instance=b',
      '--skip-crds',
      '--skip-namespace',
    )
    const { code, stdout, stderr } = await overlay(
      'autoscaler',
      { resources: ['base', 'b.yaml'] },
      { 'b.yaml': second },
    )
    expect(code, stderr).toBe(0)
    const bridges = documentsIn(stdout).filter(({ kind }) => kind === 'Deployment')
    const matches = bridges.map(({ spec }) =>
      bridges.map((each) => selects(spec.selector, each.spec.template.metadata.labels)),
    )
    expect(matches).toEqual([
      [true, false],
      [false, true],
    ])
  })
})

test('no selector has a label that Argo CD or Helm rewrites', async () => {
  const all = documentsIn(
    await printed(EVERYTHING, '--image=set', '--mode=deployment', '--service-monitor', '--trigger=cronjob'),
  )
  const selectors = selectorsIn(all).map((each) => JSON.stringify(each))
  expect(selectors.length).toBeGreaterThan(15)
  expect(selectors.filter((each) => /app\.kubernetes\.io\/(instance|managed-by|name)/.test(each))).toEqual([])
})

test.each([[['--image=set', '--namespace=llm', '--watch-namespace=llm']], [['--crds']]])(
  'with %j, no tool prunes a CRD or the namespace',
  async (flags) => {
    const held = documentsIn(await printed('autoscaler', ...flags)).filter(({ kind }) =>
      /^(Namespace|Custom)/.test(kind),
    )
    expect(held.length).toBeGreaterThan(0)
    for (const { metadata } of held) {
      expect([metadata.labels, metadata.annotations]).toMatchObject([
        undefined,
        {
          'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
          'kustomize.toolkit.fluxcd.io/prune': 'disabled',
          'helm.sh/resource-policy': 'keep',
        },
      ])
    }
  },
)

test.each([
  [['autoscaler'], 'restricted'],
  [['autoscaler', '--namespace=llm'], undefined],
  [['autoscaler', `--watch-namespace=${HOME}`], undefined],
  [['modelmesh'], undefined],
  [[WIDGETS], 'restricted'],
])('the namespace of %j enforces the Pod Security level %s', async (args, level) => {
  const [{ metadata }] = documentsIn(await printed(...args, '--image=set'))
  expect(metadata.labels?.['pod-security.kubernetes.io/enforce']).toBe(level)
})

test.each([
  ['server', ['--server-side']],
  ['client', []],
])('a second sync by %s-side apply changes nothing, and keeps what the bridge wrote', async (_, flags) => {
  await installKnative()
  const namespace = await sandbox.namespace()
  const text = await printed(
    'tortoise',
    '--image=set',
    `--namespace=${namespace}`,
    `--watch-namespace=${namespace}`,
    '--skip-crds',
  )
  const path = await file(text)
  await run('kubectl', 'apply', ...flags, '-f', path)
  await (await startBridge('tortoise', namespace, webhooksOf('tortoise', namespace))).stop()
  const stored = async () =>
    (await objects('-f', path)).map(({ status: _status, metadata, ...rest }) => ({
      ...rest,
      id: idOf({ ...rest, metadata }),
      generation: metadata.generation,
    }))
  const before = await stored()
  expect(await attempt('kubectl', 'diff', ...flags, '-f', path)).toMatchObject({ code: 0, stdout: '' })
  await run('kubectl', 'apply', ...flags, '-f', path)
  expect(await stored()).toEqual(before)
  expect(before.find(({ kind }) => kind === 'Secret').data).toHaveProperty(['tls.key'])
})

/* Hours of a shadow run, written into a real Prometheus from engines that share no code with the simulator's. */
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Deployment } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { ModelAutoscaler } from '../../functions/autoscaler/api/model-autoscaler.ts'
import autoscaler from '../../functions/autoscaler/index.ts'
import { runEngine, SERIES, traffic } from '../sets/autoscaler/recorded-servers.ts'
import { openPage } from '../support/browser.ts'
import { ebbtide, temporaryDirectory } from '../support/cli.ts'
import { prometheusInThePast } from '../support/remote-write.ts'
import { useSandbox } from '../support/sandbox.ts'

const sandbox = useSandbox({ controllers: false })

const [HOURS, HOUR, PODS] = [4, 3_600_000, 4]
const START = Math.floor(Date.now() / 60_000) * 60_000 - HOURS * HOUR - 600_000
const SPEEDS = { iterationMs: 30, prefillMsPerToken: 0.15, attentionMsPerToken: 0.0002, kvTokens: 64_000 }
const rate = (hour) => 1 + 4.5 * (1 - Math.cos((2 * Math.PI * hour) / HOURS))
/** What each ModelAutoscaler decided, by the hour. Four Pods ran throughout. */
const COURSES = { wise: (hour) => (hour > 0.5 && hour < 3.5 ? 4 : 1), mean: () => 1 }

async function record(prometheus, namespace) {
  const requests = traffic({ hours: HOURS, rate })
  const pods = Array.from({ length: PODS }, (_, pod) =>
    runEngine(
      requests.filter((_request, index) => index % PODS === pod),
      SPEEDS,
      HOURS,
    ),
  )
  for (const [index, { at }] of pods[0].entries()) {
    const ofServers = pods.flatMap((scrapes, pod) =>
      SERIES.vllm(scrapes[index], SPEEDS).map(([__name__, value, labels]) => [
        { __name__, namespace, pod: `l4-7d9f8b6c5-pod0${pod}`, model_name: 'org/chat', ...labels },
        value,
      ]),
    )
    const ofBridge = Object.entries(COURSES).flatMap(([autoscaler, course]) =>
      [
        ['mode', 1, { mode: 'Shadow' }],
        ['replicas', PODS, { variant_name: 'l4' }],
        ['desired_replicas', course(at / HOUR), { variant_name: 'l4' }],
        ['requests_per_second', rate(at / HOUR)],
        ['missed_requests_per_second', 0.01 * rate(at / HOUR)],
      ].map(([name, value, labels]) => [
        // One scrape honours the series' own namespace, and the other does not.
        {
          __name__: `model_autoscaler_${name}`,
          autoscaler,
          ...labels,
          ...(autoscaler === 'wise' ? { namespace } : { namespace: 'system', exported_namespace: namespace }),
        },
        value,
      ]),
    )
    await prometheus.write([...ofServers, ...ofBridge].map(([labels, value]) => [labels, value, START + at]))
  }
}

test('compare gives both courses with their GPU-hours and attainment, as text and as a page', {
  timeout: 240_000,
}, async () => {
  const [prometheus, namespace] = await Promise.all([
    prometheusInThePast(),
    sandbox.namespace(),
    sandbox.install(autoscaler),
  ])
  const labels = { app: 'l4' }
  const containers = [{ name: 'vllm', image: 'vllm', resources: { limits: { 'nvidia.com/gpu': '2' } } }]
  await sandbox.kube.create(Deployment, {
    metadata: { namespace, name: 'l4' },
    spec: {
      replicas: PODS,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers } },
    },
  })
  const spec = {
    mode: 'Shadow',
    objective: { timeToFirstToken: '2s' },
    variants: [{ name: 'l4', maxReplicas: 8, cost: 1.5 }],
  }
  for (const name of ['wise', 'mean', 'new'])
    await sandbox.kube.create(ModelAutoscaler, { metadata: { namespace, name }, spec })
  await record(prometheus, namespace)

  const env = { KUBECONFIG: sandbox.kubeconfig, PROMETHEUS_BASE_URL: prometheus.url }
  const compare = (...args) =>
    ebbtide(['autoscaler', 'compare', '--to', new Date(START + HOURS * HOUR).toISOString(), ...args], env)
  const file = join(await temporaryDirectory(), 'shadow.html')
  const [asText, wise, mean] = await Promise.all([
    compare('wise', '--report', file),
    compare('wise', '--json'),
    compare('mean', '--json'),
  ])
  const [{ actual, own }, { own: starved }] = [wise, mean].map(({ stdout }) => JSON.parse(stdout))
  expect(actual).toMatchObject({
    gpuHours: expect.closeTo(32, 0),
    cost: expect.closeTo(24, 0),
    mostGpus: 8,
    changes: 0,
  })
  expect(own).toMatchObject({ gpuHours: expect.closeTo(26, 0), cost: expect.closeTo(19.5, 0), changes: 2 })
  expect(actual.measuredAttainment).toBeCloseTo(0.99, 5)
  expect([
    actual.simulatedAttainment > 0.95,
    own.simulatedAttainment > 0.95,
    starved.simulatedAttainment < 0.5,
  ]).toEqual([true, true, true])
  expect(asText.stdout).toContain(
    'would have used 19 % fewer GPU-hours, and cost 19 % less. In simulation it meets the objective.',
  )
  expect(await compare('new')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('does not show test-1/new in shadow'),
  })

  const { page, requests, errors } = await openPage(file)
  expect(await page.locator('main svg').count()).toBe(4)
  expect(await page.locator('main polyline').count()).toBe(7)
  expect(await page.locator('tbody tr').nth(1).innerText()).toContain(own.gpuHours.toFixed(2))
  expect(await page.content()).not.toContain('NaN')
  if (process.env.EBBTIDE_SCREENSHOT)
    await page.screenshot({ path: join(process.env.EBBTIDE_SCREENSHOT, 'shadow.png'), fullPage: true })
  await page.setViewportSize({ width: 360, height: 700 })
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360)
  expect({ requests, errors }).toEqual({ requests: [pathToFileURL(file).href], errors: [] })
})

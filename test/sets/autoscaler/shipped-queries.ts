import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { prometheus } from 'ebbtide/prometheus'
import { expect } from 'vitest'
import { parseAllDocuments } from 'yaml'

export function shipped(path) {
  return parseAllDocuments(readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8')).map((each) =>
    each.toJS(),
  )
}

/** Runs the queries of the dashboard, the alert rules and the examples against the Prometheus of a finished demo. */
export async function expectShippedQueriesToWork({ kubeconfig, prometheus: url }) {
  const client = prometheus({ url: new URL(url), caFile: join(dirname(kubeconfig), 'tls.crt') })
  const valuesOf = async (query) => (await client.query(query)).series.map(({ value }) => value)
  try {
    const [{ panels }] = shipped('monitoring/autoscaler-dashboard.json')
    // Some series are there only for a while, such as that of a hold.
    const range = { startMs: Date.now() - 600_000, endMs: Date.now(), stepMs: 1000 }
    for (const { expr } of panels.flatMap(({ targets }) => targets)) {
      const { series } = await client.queryRange(expr.replaceAll('$namespace', 'llm'), range)
      expect(
        series.some(({ samples }) => samples.some(({ value }) => Number.isFinite(value))),
        expr,
      ).toBe(true)
    }

    const [{ groups }] = shipped('monitoring/autoscaler-alerts.yaml')
    for (const { alert, expr } of groups.flatMap(({ rules }) => rules)) {
      await expect.poll(() => valuesOf(expr), { message: `${alert} is quiet on a healthy fleet` }).toEqual([])
      // A misspelt metric would be quiet too.
      for (const [metric] of expr.matchAll(/\b(wva|ebbtide|model_autoscaler)_\w+/g))
        expect(await valuesOf(metric), metric).not.toEqual([])
    }

    const onDemo = (query) => valuesOf(query.replace(/llama-(l4|h100)/, 'llama-on-demand'))
    const [keda] = shipped('examples/autoscaler/keda.yaml')
    expect(await onDemo(keda.spec.triggers[0].metadata.query)).toEqual([0])
    const { name, selector } = shipped('examples/autoscaler/hpa.yaml')[1].spec.metrics[0].external.metric
    const [rule] = shipped('examples/autoscaler/prometheus-adapter-values.yaml')[0].rules.external
    const matchers = Object.entries(selector.matchLabels).map(([label, value]) => `${label}="${value}"`)
    expect(await valuesOf(rule.seriesQuery)).toHaveLength(2)
    expect(
      await onDemo(rule.metricsQuery.replace('<<.Series>>', name).replace('<<.LabelMatchers>>', matchers.join())),
    ).toEqual([0])
  } finally {
    await client.close()
  }
}

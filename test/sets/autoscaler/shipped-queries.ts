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
    for (const { expr } of panels.flatMap(({ targets }) => targets))
      expect((await valuesOf(expr.replaceAll('$namespace', 'llm'))).filter(Number.isFinite), expr).not.toEqual([])

    const [{ groups }] = shipped('monitoring/autoscaler-alerts.yaml')
    for (const { alert, expr } of groups.flatMap(({ rules }) => rules)) {
      await expect.poll(() => valuesOf(expr), { message: `${alert} is quiet on a healthy fleet` }).toEqual([])
      // A misspelt metric would be quiet too.
      for (const [metric] of expr.matchAll(/\b(wva|ebbtide)_\w+/g))
        expect(await valuesOf(metric), metric).not.toEqual([])
    }

    const [keda] = shipped('examples/autoscaler/keda.yaml')
    expect(await valuesOf(keda.spec.triggers[0].metadata.query)).toEqual([1])
    const { name, selector } = shipped('examples/autoscaler/hpa.yaml')[1].spec.metrics[0].external.metric
    const [rule] = shipped('examples/autoscaler/prometheus-adapter-values.yaml')[0].rules.external
    const matchers = Object.entries(selector.matchLabels).map(([label, value]) => `${label}="${value}"`)
    expect(await valuesOf(rule.seriesQuery)).toEqual([1, 1])
    expect(
      await valuesOf(rule.metricsQuery.replace('<<.Series>>', name).replace('<<.LabelMatchers>>', matchers.join())),
    ).toEqual([1])
  } finally {
    await client.close()
  }
}

import { messageOf, type Tool, tool, UsageError } from 'ebbtide'
import { prometheus } from 'ebbtide/prometheus'
import { z } from 'zod'
import { type Gatherer, gather } from '../../cycle/gather.ts'
import { CHECKS, diagnose, type Examination, GAUGE } from './doctor.ts'
import { explainFleet, formatExplanation } from './explain.ts'

export const explain: Tool = tool({
  summary: 'show what a cycle would decide now, and why; writes nothing',
  argument: ['[variant]', 'NAMESPACE/NAME; all variants by default'],
  readsAs: 'evaluate',
  options: z.object({}),
  async run({ argument }, c: Gatherer) {
    if (argument !== undefined && !/^[^/]+\/[^/]+$/.test(argument))
      throw new UsageError(`expected NAMESPACE/NAME, and got "${argument}"`)
    const { fleet, snapshot } = await gather(c)
    const variants = explainFleet(fleet, snapshot).filter(({ variant }) => variant === (argument ?? variant))
    if (argument && variants.length === 0)
      throw new Error(`no variant ${argument} is in scope: leave the name out to see those that are`)
    return { text: variants.map(formatExplanation).join('\n\n') || 'No variant is in scope.', json: { variants } }
  },
})

export const doctor: Tool = tool({
  summary: 'check Prometheus, metric names, pod mapping, config and HPA wiring; writes nothing',
  readsAs: 'evaluate',
  options: z.object({}),
  async run(_call, c: Gatherer) {
    const [{ fleet, snapshot }, gauges] = await Promise.all([gather(c), countGauges(c)])
    const findings = diagnose({ fleet, snapshot, gauges, actsDirectly: c.settings.actsDirectly })
    const skipped: readonly string[] = snapshot.readings.failure === undefined ? [] : ['metrics', 'pods']
    const lines = CHECKS.flatMap((check) => {
      const own = findings.filter((finding) => finding.check === check)
      const outcome = skipped.includes(check) ? 'not checked' : own.length === 0 ? 'no findings' : 'needs attention'
      return [
        `${check}: ${outcome}`,
        ...own.map(({ subject, problem, fix }) => `  ${subject}: ${problem}\n    Fix: ${fix}`),
      ]
    })
    return { text: lines.join('\n'), json: { findings, skipped }, hasFailed: findings.length > 0 }
  },
})

async function countGauges(c: Gatherer): Promise<Examination['gauges']> {
  const client = prometheus({ ...c.settings, signal: c.signal })
  try {
    const counts = new Map<string, number>()
    for (const { labels } of (await client.query(GAUGE)).series) {
      const id = `${labels.exported_namespace ?? labels.namespace}/${labels.variant_name}`
      counts.set(id, (counts.get(id) ?? 0) + 1)
    }
    return counts
  } catch (error) {
    return messageOf(error)
  } finally {
    await client.close()
  }
}

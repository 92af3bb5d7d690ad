import { messageOf, type Tool, tool, UsageError } from 'ebbtide'
import { z } from 'zod'
import { readInventory } from '../../cluster/read.ts'
import { type Gatherer, gather } from '../../cycle/gather.ts'
import type { Snapshot } from '../../cycle/snapshot.ts'
import type { Fleet, Member } from '../../declarations/fleet.ts'
import { connect } from '../../metrics/connect.ts'
import { diagnose, type Examination } from './doctor.ts'
import { explainFleet, formatExplanation } from './explain.ts'
import { CHECKS, type Finding } from './finding.ts'
import { checkSchedule } from './schedule.ts'
import { checkScrapes } from './scrapes.ts'
import { GAUGE, SHADOW_GAUGE } from './wiring.ts'

export const explain: Tool = tool({
  summary: 'show what a cycle would decide now, and why; writes nothing',
  argument: ['[name]', 'NAMESPACE/NAME of a ModelAutoscaler or a variant; all by default'],
  readsAs: 'evaluate',
  options: z.object({}),
  async run({ argument }, c: Gatherer) {
    if (argument !== undefined && !/^[^/]+\/[^/]+$/.test(argument))
      throw new UsageError(`expected NAMESPACE/NAME, and got "${argument}"`)
    const { fleet, snapshot } = await gather(c)
    const isNamed = ({ declaration: { namespace, name, model } }: Member): boolean =>
      [name, model?.name].some((each) => `${namespace}/${each}` === argument)
    const variants = explainFleet(argument ? { ...fleet, members: fleet.members.filter(isNamed) } : fleet, snapshot)
    if (argument && variants.length === 0)
      throw new Error(`no variant ${argument} is in scope: leave the name out to see those that are`)
    return { text: variants.map(formatExplanation).join('\n\n') || 'No variant is in scope.', json: { variants } }
  },
})

export const doctor: Tool = tool({
  summary: 'check Prometheus, metric names, pod mapping, config, HPA wiring, capacity and the schedule; writes nothing',
  readsAs: 'evaluate',
  options: z.object({}),
  async run(_call, c: Gatherer) {
    const [{ fleet, snapshot }, gauges, paused] = await Promise.all([gather(c), countGauges(c), checkSchedule(c)])
    // A cycle reads the GPU inventory only when something would grow.
    const inventory = snapshot.inventory ?? (snapshot.config.limitsGpus ? await readInventory(c) : undefined)
    const findings = [
      ...diagnose({ fleet, snapshot: { ...snapshot, inventory }, gauges, actsDirectly: c.settings.actsDirectly }),
      ...(snapshot.readings.failure === undefined ? await measureScrapes(c, fleet, snapshot) : []),
      ...paused,
    ]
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

async function measureScrapes(c: Gatherer, { namespace }: Fleet, snapshot: Snapshot): Promise<Finding[]> {
  const client = connect(c.settings, c.signal)
  const running = new Set(snapshot.variants.map(({ server }) => server.name))
  const servers = snapshot.config.servers.filter(({ name }) => running.has(name))
  return checkScrapes(client, servers, namespace, snapshot)
    .catch((error: unknown): Finding[] => [
      {
        check: 'prometheus',
        subject: 'Prometheus',
        problem: `its scrape interval could not be measured: ${messageOf(error)}`,
        fix: "See Prometheus's log",
      },
    ])
    .finally(client.close)
}

async function countGauges(c: Gatherer): Promise<Examination['gauges']> {
  const client = connect(c.settings, c.signal)
  try {
    const counts = new Map<string, number>()
    const answers = await Promise.all([GAUGE, SHADOW_GAUGE].map((name) => client.query(name)))
    for (const { labels } of answers.flatMap(({ series }) => series)) {
      const id = [labels.exported_namespace ?? labels.namespace, labels.autoscaler ?? [], labels.variant_name]
        .flat()
        .join('/')
      counts.set(id, (counts.get(id) ?? 0) + 1)
    }
    return counts
  } catch (error) {
    return messageOf(error)
  } finally {
    await client.close()
  }
}

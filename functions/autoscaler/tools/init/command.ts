import { type ObjectOf, type Tool, tool } from 'ebbtide'
import { Pod } from 'ebbtide/kinds'
import { Document } from 'yaml'
import { z } from 'zod'
import { isReady } from '../../cluster/pod-health.ts'
import { readConfigMaps } from '../../cluster/read.ts'
import { ifForbidden } from '../../cluster/scope.ts'
import { type Config, resolveConfig } from '../../config/config.ts'
import type { Declaration } from '../../model/variant.ts'
import { POLICIES } from '../../policies/index.ts'
import { median } from '../simulate/history/choose.ts'
import { INIT_KINDS, initSettings, type Surveyor } from './context.ts'
import { type Draft, draftModel } from './draft.ts'
import { draftPodMonitor, isScraped, readMonitoring } from './scraping.ts'
import { type Found, modelsAmong, survey, wantedBy } from './survey.ts'

type StoredPod = ObjectOf<typeof Pod>

/** A shorter start is not worth a line. After a longer one, the Pod's readiness has come and gone since. */
const STARTS = { leastMs: 10_000, mostMs: 30 * 60_000 }

function startupIn(pods: readonly StoredPod[]): number | undefined {
  const times = pods.map(({ metadata, status }) => {
    const readyAt = status?.conditions?.find(({ type }) => type === 'Ready')?.lastTransitionTime
    return Date.parse(readyAt ?? '') - Date.parse(metadata.creationTimestamp ?? '')
  })
  return median(times.filter((ms) => ms >= STARTS.leastMs && ms <= STARTS.mostMs))
}

async function readyPodsOf(c: Surveyor, { namespace, running }: Found): Promise<StoredPod[]> {
  const labels = running?.variant.target.selector
  return labels ? (await c.list(Pod, { namespace, labels })).filter(isReady) : []
}

/** A tenant may not read the autoscaler's own namespace. */
async function readConfig(c: Surveyor, declarations: readonly Declaration[]): Promise<Config> {
  return resolveConfig(await readConfigMaps(c, declarations).catch(ifForbidden([])), c.settings, POLICIES)
}

function printed({ object, notes }: Draft): string {
  const comment = notes.map((note) => `# ${note.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ')}\n`).join('')
  // kubectl reads YAML 1.1, in which a name such as `no` and a time such as 08:00 are not text unless they are quoted.
  return comment + (object ? new Document(object, { version: '1.1', aliasDuplicateObjects: false }).toString() : '')
}

export const init: Tool = tool({
  summary: 'print a ModelAutoscaler for a workload, or for every model server found; writes nothing',
  argument: ['[workload]', '[NAMESPACE/][KIND/]NAME of a workload or of what scales it; NAMESPACE/ for all in that'],
  uses: { reads: INIT_KINDS, settings: initSettings },
  options: z.object({}),
  async run({ argument, progress }, c: Surveyor) {
    const wanted = wantedBy(argument)
    const { servers } = await readConfig(c, [])
    const models = await modelsAmong(c, await survey(c, wanted.namespace, servers), wanted)
    if (models.length === 0)
      throw new Error(
        wanted.name ? `no workload ${argument} was found` : 'no model server was found: name its workload',
      )
    const config = await readConfig(
      c,
      models.flat().flatMap(({ declaration }) => declaration ?? []),
    )
    const monitoring = await readMonitoring(c, wanted.namespace)

    const drafts: Draft[] = []
    for (const model of models) {
      const taken = model.find((found) => found.model)
      if (taken) {
        progress(`${taken.namespace}/${taken.name} has the ModelAutoscaler ${taken.model} already`)
        continue
      }
      const pods = new Map(await Promise.all(model.map(async (found) => [found, await readyPodsOf(c, found)] as const)))
      const startupOf = (found: Found): number | undefined => startupIn(pods.get(found) ?? [])
      drafts.push(draftModel(model, { config, instance: c.settings.instance, startupOf }))
      for (const [{ running }, own] of pods)
        if (running && !(await isScraped(c, running, own, servers, monitoring)))
          drafts.push(draftPodMonitor(running, servers, monitoring))
    }
    return {
      text: drafts.map(printed).join('---\n').trimEnd(),
      json: { apiVersion: 'v1', kind: 'List', items: drafts.flatMap(({ object }) => object ?? []) },
    }
  },
})

import { setTimeout as delay } from 'node:timers/promises'
import { ConfigMap } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { seeded } from '../../functions/autoscaler/tools/simulate/random.ts'
import { openFaultProxy } from '../support/fault-proxy.ts'
import { median, megabytesOf, withArena } from './rivals/arena.ts'
import { Widget } from './rivals/ours.ts'

const MINUTES = Number(process.env.MINUTES ?? 20)
const OBJECTS = 500
const CHANGES_A_SECOND = 20

/**
 * Widgets are edited, replaced and have their children spoilt, while one request in 50 fails, loses its answer or is
 * throttled, and the watches are cut every 20 s. Memory is each minute's median.
 */
export default () =>
  withArena(
    async ({ sandbox, rivals, backlog }) => {
      const { kube } = sandbox
      const random = seeded(1)
      const among = (list) => list[Math.floor(random() * list.length)]
      const namespace = await backlog(OBJECTS)
      const proxy = await openFaultProxy(sandbox)
      const [bridge, functions] = await rivals.twoProcesses(namespace, undefined, undefined, proxy.through)
      let [faults, changes, created] = [0, 0, OBJECTS]
      const heal = proxy.intercept(async (call) => {
        if (call.isWatch || random() >= 0.02) return false
        faults++
        const loseAnswer = async () => {
          const answer = await call.upstream()
          answer.resume()
          call.response.destroy()
          return true
        }
        return among([
          () => call.answer(500),
          () => call.answer(429, 'slow down', { 'retry-after': '1' }),
          loseAnswer,
        ])()
      })

      const names = Array.from({ length: OBJECTS }, (_, index) => `w${index}`)
      async function change() {
        const index = Math.floor(random() * OBJECTS)
        const ref = { namespace, name: names[index] }
        const replace = async () => {
          names[index] = `w${created++}`
          await kube.delete(Widget, ref)
          await kube.create(Widget, { metadata: { namespace, name: names[index] }, spec: { value: 'new' } })
        }
        const edit = () => kube.patch(Widget, ref, { spec: { value: String(changes) } })
        // The child may not be there yet.
        const spoil = () => kube.patch(ConfigMap, ref, { data: { value: 'spoilt' } }).catch(() => {})
        await among([edit, edit, replace, spoil, () => kube.delete(ConfigMap, ref)])()
        changes++
      }

      const minutes = []
      for (let minute = 0; minute < MINUTES; minute++) {
        const samples = []
        for (let second = 0; second < 60; second++) {
          const paced = delay(1000)
          for (let each = 0; each < CHANGES_A_SECOND; each++) await change()
          const calls = proxy.calls.splice(0).filter(({ isWatch, isOpen }) => isWatch && isOpen)
          if (second % 20 === 0) for (const { response } of calls) response.destroy()
          else proxy.calls.push(...calls)
          samples.push([megabytesOf(bridge), megabytesOf(functions)])
          await paced
        }
        minutes.push([0, 1].map((side) => median(samples.map((sample) => sample[side]))))
        console.error(`Minute ${minute + 1}, bridge and function: ${minutes.at(-1).map(Math.round).join(' and ')} MB`)
      }
      heal()

      async function unconverged() {
        const [widgets, maps] = await Promise.all([Widget, ConfigMap].map((kind) => kube.list(kind, { namespace })))
        const children = new Map(
          maps
            .filter(({ metadata }) => metadata.ownerReferences)
            .map(({ metadata, data }) => [metadata.name, data.value]),
        )
        const wrong = widgets.filter(
          ({ metadata, spec, status }) => status?.value !== spec.value || children.get(metadata.name) !== spec.value,
        )
        return wrong.length + Math.abs(children.size - widgets.length)
      }
      await waitFor('convergence', async () => (await unconverged()) === 0, '2m').catch(() => {})
      const [fifth, last] = [minutes[Math.min(4, MINUTES - 1)], minutes.at(-1)]
      const figures = { changes, faults, unconverged: await unconverged(), fifthMinuteMb: fifth, lastMinuteMb: last }
      proxy.close()
      return { ...figures, bridgeGrowth: last[0] / fifth[0], functionsGrowth: last[1] / fifth[1] }
    },
    { controllers: true },
  )

import { functionSet, reconciler, resource } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { startSandbox, waitFor } from 'ebbtide/testing'
import { z } from 'zod'

const [HUNG_KEYS, ROUNDS, EDITS] = [64, 5, 40]
const Job = resource('bench.example.com/v1', 'Job', { spec: z.object({ n: z.int32() }) })
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

/** The time from an edit to its run, alone and beside a namespace whose runs hang, in turns. */
export default async function fairness() {
  const sandbox = await startSandbox({ controllers: false })
  const { kube } = sandbox
  let hang = Promise.resolve()
  let hanging = 0
  let ran = () => {}
  const reconcile = async ({ metadata }, c) => {
    if (metadata.namespace === 'default') ran()
    else {
      hanging++
      await hang
      hanging--
    }
    return c.ready()
  }
  try {
    await kube.create(Namespace, { metadata: { name: 'hung' } })
    const operator = await sandbox.run(functionSet('jobs', { job: reconciler(Job, { timeout: '5m', reconcile }) }))
    let n = 0
    const edit = (namespace, name) => kube.apply(Job, { metadata: { namespace, name }, spec: { n: ++n } })
    const time = async () => {
      const times = []
      for (let count = 0; count < EDITS; count++) {
        const [startedAt, running] = [
          performance.now(),
          new Promise((resolve) => {
            ran = resolve
          }),
        ]
        await Promise.all([edit('default', `healthy-${count}`), running])
        times.push(performance.now() - startedAt)
      }
      return median(times)
    }
    await time()
    const rounds = []
    for (let round = 0; round < ROUNDS; round++) {
      const aloneMs = await time()
      let release = () => {}
      hang = new Promise((resolve) => {
        release = resolve
      })
      for (let index = 0; index < HUNG_KEYS; index++) await edit('hung', `hung-${index}`)
      await waitFor('runs to hang', () => hanging > 0)
      rounds.push({ aloneMs, besideMs: await time() })
      release()
      await operator.settled()
    }
    const ratios = rounds.map(({ aloneMs, besideMs }) => Number((besideMs / aloneMs).toFixed(2)))
    const [aloneMs, besideMs] = ['aloneMs', 'besideMs'].map((name) =>
      Number(median(rounds.map((each) => each[name])).toFixed(1)),
    )
    return { hungKeys: HUNG_KEYS, aloneMs, besideMs, ratio: median(ratios), ratios }
  } finally {
    await sandbox.stop()
  }
}

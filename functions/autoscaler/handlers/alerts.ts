import { type FunctionSet, routes } from 'ebbtide'
import { z } from 'zod'
import { isFiring, Notification } from '../api/alertmanager.ts'
import { Spacer } from '../publish/spacer.ts'
import { alertSettings } from '../settings.ts'

const LOGGED_NAMES = 10

/** Takes Alertmanager's webhook. A firing alert only queues a cycle, which decides from its own reads. */
export const alerts: FunctionSet['declared'][string] = routes({
  settings: alertSettings,
  mount(app) {
    // The bridge's queue merges the requests that come during a cycle, but would still run cycles back to back.
    const spacer = new Spacer()
    app.post('/', async (c) => {
      const body: unknown = await c.req.json().catch(() => undefined)
      if (body === undefined) return c.text("the body is not JSON: expected Alertmanager's webhook, version 4\n", 400)
      const { data, error } = Notification.safeParse(body)
      if (error) return c.text(`expected Alertmanager's webhook, version 4:\n${firstIssueOf(error)}\n`, 422)
      if (!isFiring(data)) return c.body(null, 204)
      const { settings, enqueue, log } = c.var.ebbtide
      await spacer.run(settings.spacingMs, async () => {
        await enqueue('evaluate')
        const names = [...new Set(data.alerts.map(({ labels }) => labels.alertname))]
        log.info({ alerts: names.slice(0, LOGGED_NAMES) }, 'queued a cycle for firing alerts')
      })
      return c.body(null, 202)
    })
    app.all('/', (c) => c.text("POST Alertmanager's webhook here\n", 405, { allow: 'POST' }))
  },
})

/** A large group can repeat one fault for each of its alerts. */
function firstIssueOf({ issues }: z.ZodError): string {
  return z.prettifyError({ issues: issues.slice(0, 1) })
}

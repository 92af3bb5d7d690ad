import { createHmac, timingSafeEqual } from 'node:crypto'
import { eventType, fetchText, functionSet, reconciler, resource, routes, schedule, settings, text } from 'ebbtide'
import { z } from 'zod'

export const Release = resource('releases.example.com/v1', 'Release', {
  spec: z.object({ repository: z.string().regex(/^[\w-]+\/[\w-]+$/) }),
  status: z.object({ commit: z.string() }),
})

const Updated = eventType('com.example.release.updated', z.object({ repository: z.string(), commit: z.string() }))

const config = settings({
  forge: { name: 'FORGE_URL', schema: text.httpUrl, help: 'answers GET /OWNER/REPOSITORY/head with a commit' },
  secret: { name: 'PUSH_SECRET', schema: z.string().min(16), secret: true, help: 'signs the pushes' },
})

/** Asks the forge for the head, so a push that is lost, repeated or late does no harm. */
const release = reconciler(Release, {
  settings: config,
  emits: [Updated],
  async reconcile({ spec: { repository }, status }, c) {
    const url = new URL(`${repository}/head`, c.settings.forge).href
    const commit = (await fetchText(url, { timeoutMs: 10_000, signal: c.signal })).trim()
    // Before the status that records it, so that the event is sent exactly if that is stored.
    if (commit !== status?.commit) c.emit(Updated, { data: { repository, commit } })
    return c.ready({ commit })
  },
})

const Push = z.object({ repository: z.object({ full_name: z.string() }) })

const hooks = routes({
  public: true,
  settings: config,
  reads: [Release],
  async authenticate(c) {
    const hmac = createHmac('sha256', c.var.ebbtide.settings.secret).update(new Uint8Array(await c.req.arrayBuffer()))
    const expected = Buffer.from(`sha256=${hmac.digest('hex')}`)
    const given = Buffer.from(c.req.header('x-hub-signature-256') ?? '')
    return given.length === expected.length && timingSafeEqual(given, expected)
  },
  mount: (app) =>
    app.post('/push', async (c) => {
      const push = Push.safeParse(await c.req.json().catch(() => undefined))
      if (!push.success) return c.text('expected JSON with repository.full_name\n', 422)
      const { list, enqueue } = c.var.ebbtide
      for (const { metadata, spec } of await list(Release))
        if (spec.repository === push.data.repository.full_name) await enqueue('release', metadata)
      return c.body(null, 202)
    }),
})

/** Catches up with any push that never arrived. */
const nightly = schedule('0 3 * * *', {
  timeZone: 'Europe/Berlin',
  reads: [Release],
  resumeOn: [Release],
  async run(c) {
    const all = await c.listMetadata(Release)
    for (const metadata of all) c.enqueue('release', metadata)
    return all.length > 0 ? c.done() : c.idle()
  },
})

export default functionSet('releases', { release, hooks, nightly })

import { expect, onTestFinished, test } from 'vitest'
import { describeSet } from '../../runtime/api/describe.ts'
import { allowEveryone } from '../../runtime/http/callers.ts'
import { listen } from '../../runtime/http/listen.ts'
import { EVENT_TYPES } from '../../runtime/protocol/cloud-event.ts'
import { functionApp } from '../../runtime/server/http/app.ts'
import { bridged, PATH_SECRET, UNANSWERED } from './bridged.ts'
import { expectAsReleased, SETS, section } from './snapshot.ts'

test.each(SETS)('the routes of $name are as released', async (set) => {
  const reviewers = []
  const { environment, urls, ask } = await bridged(set, [], async (_, name, { headers }) => {
    if (headers['ce-type'] === EVENT_TYPES.review) reviewers.push(name)
    return UNANSWERED
  })
  const { log, settings } = environment
  const app = functionApp({ set, handle: async () => UNANSWERED, authorize: allowEveryone, log })
  const functions = await listen(app, { name: 'functions', address: { host: '127.0.0.1', port: 0 }, log })
  onTestFinished(functions.close)

  // A listener answers an unknown route with its routes, and an unknown function with its functions.
  const lines = []
  for (const [listener, url] of Object.entries({ ...urls, functions: functions.url }).sort()) {
    const routes = /the routes are (.*)/.exec(await ask('PUT', url))[1].split(', ')
    const names = /it has (.*)/.exec(await ask('POST', `${url}/no-such-function`))?.[1].split(', ') ?? []
    const paths = []
    for (const { path } of listener === 'webhook' ? describeSet(set, settings).admission : []) {
      if (!path) continue
      await ask('POST', `${url}${path}/${PATH_SECRET}`)
      expect(reviewers, path).toHaveLength(1)
      paths.push(`${path} is /${reviewers.pop()}`)
    }
    lines.push(
      ...section(`${listener}: ${routes.sort().join(', ')}`, [...names.map((name) => `/${name}`), ...paths].sort()),
    )
  }
  await expectAsReleased(`routes.${set.name}`, lines)
})

import { expect, test } from 'vitest'
import { serve } from '../../../test/support/http.ts'
import { connect } from './connect.ts'

async function ask(settings, status = 200) {
  let seen = {}
  const url = new URL(
    await serve((request, response) => {
      seen = request.headers
      response.writeHead(status).end('{"status":"success","data":{"resultType":"vector","result":[]}}')
    }),
  )
  const client = connect({ allowHttp: false, ...settings, url: Object.assign(url, settings.url) })
  const error = await client
    .query('up')
    .then(() => undefined, String)
    .finally(client.close)
  return { sent: [seen.authorization, seen['x-api-key'], seen['x-scope-orgid']], error }
}

const headers = { 'x-api-key': 'secret', 'x-scope-orgid': 'team-a' }

test.each([
  [{ token: 'secret' }, 'Bearer secret'],
  [{ url: { username: 'me', password: 'secret' } }, `Basic ${btoa('me:secret')}`],
])('over http, %j and other headers are sent only when the user asks', async (settings, authorization) => {
  expect(await ask({ ...settings, headers })).toEqual({ sent: [undefined, undefined, 'team-a'] })
  expect(await ask({ ...settings, headers, allowHttp: true })).toEqual({ sent: [authorization, 'secret', 'team-a'] })
})

test('a token file is not even opened', async () => {
  expect(await ask({ tokenFile: '/nonexistent' })).toEqual({ sent: [undefined, undefined, undefined] })
})

test('a refusal says that credentials were withheld, if they were', async () => {
  expect((await ask({ token: 'secret' }, 401)).error).toContain('unless PROMETHEUS_ALLOW_HTTP is true')
  expect((await ask({}, 401)).error).not.toContain('PROMETHEUS_ALLOW_HTTP')
})

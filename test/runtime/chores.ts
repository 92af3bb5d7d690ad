import { join } from 'node:path'
import { ROOT } from '../support/cli.ts'
import { serve } from '../support/http.ts'

export const CHORES = join(ROOT, 'test/fixtures/sets/chores.ts')

/** Tells each run of the chores set what to do: the next of `steps`, a text or a promise of one. */
export async function script() {
  const [steps, runs] = [[], []]
  const url = await serve(async (request, response) => {
    runs.push(request.url.slice(1))
    response.end(await steps.shift())
  })
  return { steps, runs, settings: { SCRIPT_URL: url } }
}

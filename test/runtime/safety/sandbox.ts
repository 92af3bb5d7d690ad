import { useSandbox } from '../../support/sandbox.ts'
import { operateSettled } from '../widget.ts'

export const sandbox = useSandbox()

export const operate = (set, options) => operateSettled(sandbox, set, options)

/** Settings under which a set works in every namespace. */
export const EVERYWHERE = { settings: { WATCH_NAMESPACE: '' } }

/** A request whose body is sent as it is. Returns the answer's status and text. */
export async function send(method, path, body) {
  const answer = await sandbox.kube.send({ method, path, body, headers: { 'content-type': 'application/json' } })
  return { status: answer.status, text: await answer.body.text() }
}

import { readFileSync } from 'node:fs'
import { createServer } from 'node:https'
import { json } from 'node:stream/consumers'
import { Pool } from 'undici'
import { parseConfig } from '../../../functions/tortoise/config/config.ts'
import { resize } from '../../../functions/tortoise/tortoise/plan/resize.ts'

/* The benchmark's yardstick: one process and no framework, making the reads of `mutate-pod` in the same three rounds. */

const { url, token, tls } = JSON.parse(readFileSync(process.argv[2], 'utf8'))
const pool = new Pool(url, { connect: { ca: tls.cert } })
const config = parseConfig({})

async function review({ uid, namespace, object: pod }) {
  const read = async (version, rest) => {
    const path = `/${version === 'v1' ? 'api' : 'apis'}/${version}/namespaces/${namespace}/${rest}`
    const { statusCode, body } = await pool.request({
      method: 'GET',
      path,
      headers: { authorization: `Bearer ${token}` },
    })
    if (statusCode !== 200 && statusCode !== 404) throw new Error(await body.text())
    return statusCode === 200 ? body.json() : body.dump()
  }
  const replicaSet = await read('apps/v1', `replicasets/${pod.metadata.ownerReferences[0].name}`)
  const { name } = replicaSet.metadata.ownerReferences[0]
  const [{ items }] = await Promise.all([
    read('autoscaling.mercari.com/v1beta3', `tortoises?limit=500&fieldSelector=metadata.name%3D${name}`),
    read('apps/v1', `deployments/${name}`),
  ])
  await Promise.all([
    read('v1', 'limitranges?limit=500'),
    read('v1', 'resourcequotas?limit=500'),
    read('analysis.scaleops.sh/v1alpha1', `recommendations/deployment-${name}`),
    read('analysis.scaleops.sh/v1alpha1', `automatednamespaces/${namespace}`),
  ])
  const { status } = items.find((each) => each.status.targets.scaleTargetRef.name === name)
  const containers = pod.spec.containers.map((each) =>
    resize(each, status.conditions.containerResourceRequests, config),
  )
  const patch = [
    { op: 'replace', path: '/spec/containers', value: containers },
    { op: 'add', path: '/metadata/annotations', value: { 'tortoise.autoscaling.mercari.com/pod-mutation': 'sized' } },
  ]
  return { uid, allowed: true, patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(patch)).toString('base64') }
}

const server = createServer(tls, async (incoming, outgoing) => {
  const { apiVersion, kind, request } = await json(incoming)
  if (!incoming.url.startsWith('/mutate-pod')) return outgoing.writeHead(404).end()
  const response = await review(request)
  outgoing.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ apiVersion, kind, response }))
})
server.listen(0, '127.0.0.1', () => console.log(`https://127.0.0.1:${server.address().port}`))

import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { Pool } from 'undici'
import { childOf, GROUP, namespace, PLURAL, queueFor, VERSION } from './job.mjs'

/* The smallest controller on a pooled connection. With `--same-requests` it also makes the reads and the watch of ours. */

const makesOurRequests = process.argv.includes('--same-requests')
const { clusters, users } = JSON.parse(readFileSync(process.env.KUBECONFIG, 'utf8'))
const { server, 'certificate-authority-data': ca } = clusters[0].cluster
const pool = new Pool(server, { connect: { ca: Buffer.from(ca, 'base64') }, bodyTimeout: 0 })
const authorization = `Bearer ${users[0].user.token}`
const widgets = `/apis/${GROUP}/${VERSION}/namespaces/${namespace}/${PLURAL}`
const maps = `/api/v1/namespaces/${namespace}/configmaps`

async function send(method, path, type, object) {
  const headers = { authorization, ...(type && { 'content-type': type }) }
  const { statusCode, body } = await pool.request({ method, path, headers, body: object && JSON.stringify(object) })
  const answer = await body.json()
  if (statusCode >= 300 && statusCode !== 404) throw new Error(answer.message)
  return answer
}

async function watch(path, accept, onObject) {
  // Without a version, the watch fails whenever the API server's cache of the kind is behind etcd.
  const query = '?watch=true&resourceVersion=0'
  const { body } = await pool.request({ method: 'GET', path: path + query, headers: { authorization, accept } })
  for await (const line of createInterface({ input: body })) onObject(JSON.parse(line).object)
  // The API server ends a watch that falls behind.
  return watch(path, accept, onObject)
}

/** As ours does, it reads a child only if its watch has seen one, and alongside the parent. */
const children = new Set()
const queue = queueFor(async (seen) => {
  const { name } = seen.metadata
  const [widget] = await Promise.all([
    makesOurRequests ? send('GET', `${widgets}/${name}`) : seen,
    children.has(name) && send('GET', `${maps}/${name}`),
  ])
  await send('PATCH', `${maps}/${name}?fieldManager=floor&force=true`, 'application/apply-patch+yaml', childOf(widget))
  await send('PATCH', `${widgets}/${name}/status`, 'application/merge-patch+json', {
    status: { value: widget.spec.value },
  })
})

if (makesOurRequests)
  void watch(maps, 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1', ({ metadata }) =>
    children.add(metadata.name),
  )
await watch(widgets, 'application/json', queue)

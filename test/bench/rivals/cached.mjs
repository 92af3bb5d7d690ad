import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { Pool } from 'undici'
import { CONCURRENCY, childOf, GROUP, namespace, PLURAL, VERSION } from './job.mjs'

/*
 * The smallest controller with a full cache, for the job with five children. It makes the requests of controller-runtime
 * with `CreateOrUpdate`: it reads only its cache, creates or updates what differs, and runs again after every event.
 * With `--same-requests` it makes Ebbtide's instead, which shows what those alone cost.
 */

const makesOurRequests = process.argv.includes('--same-requests')
const { clusters, users } = JSON.parse(readFileSync(process.env.KUBECONFIG, 'utf8'))
const { server, 'certificate-authority-data': ca } = clusters[0].cluster
const pool = new Pool(server, { connect: { ca: Buffer.from(ca, 'base64') }, bodyTimeout: 0 })
const headers = { authorization: `Bearer ${users[0].user.token}` }
const widgetsPath = `/apis/${GROUP}/${VERSION}/namespaces/${namespace}/${PLURAL}`
const mapsPath = `/api/v1/namespaces/${namespace}/configmaps`
const [widgets, maps, waiting, running] = [new Map(), new Map(), new Set(), new Set()]
const RETRY_MS = 5
let isSynced = false

async function send(method, path, object, type = 'application/json') {
  const request = {
    method,
    path,
    headers: { ...headers, 'content-type': type },
    body: object && JSON.stringify(object),
  }
  const { statusCode, body } = await pool.request(request)
  const answer = await body.json()
  if (statusCode >= 300) throw new Error(answer.message)
  return answer
}

async function reconcile(name) {
  const widget = widgets.get(name)
  if (!widget) return
  const { value } = widget.spec
  for (let part = 0; part < 5; part++) {
    const [child, data] = [`${name}-${part}`, { value: part === 0 ? value : 'same' }]
    const stored = maps.get(child)
    if (!stored) await send('POST', mapsPath, { metadata: { ...childOf(widget).metadata, name: child }, data })
    else if (stored.data.value !== data.value) await send('PUT', `${mapsPath}/${child}`, { ...stored, data })
  }
  if (widget.status?.value !== value)
    await send('PUT', `${widgetsPath}/${name}/status`, { ...widget, status: { value } })
}

const doneGenerations = new Map()

async function reconcileAsOurs(name) {
  const { metadata, spec, status } = widgets.get(name)
  if (status?.value === spec.value || doneGenerations.get(name) === metadata.generation) return
  const widget = await send('GET', `${widgetsPath}/${name}`)
  const { value } = widget.spec
  for (let part = 0; part < 5; part++) {
    const [child, data] = [`${name}-${part}`, { value: part === 0 ? value : 'same' }]
    if (maps.get(child)?.data.value === data.value) continue
    const applied = { ...childOf(widget), metadata: { ...childOf(widget).metadata, name: child }, data }
    await send('PATCH', `${mapsPath}/${child}?fieldManager=floor&force=true`, applied, 'application/apply-patch+yaml')
  }
  await send('PATCH', `${widgetsPath}/${name}/status`, { status: { value } }, 'application/merge-patch+json')
  doneGenerations.set(name, widget.metadata.generation)
}

function enqueue(name) {
  if (name) waiting.add(name)
  for (const key of isSynced ? waiting : []) {
    if (running.size >= CONCURRENCY) return
    if (running.has(key)) continue
    waiting.delete(key)
    running.add(key)
    const run = makesOurRequests ? reconcileAsOurs : reconcile
    run(key)
      .catch(() => setTimeout(enqueue, RETRY_MS, key))
      .finally(() => enqueue(void running.delete(key)))
  }
}

async function inform(path, cache, keyOf) {
  const take = (object, isGone) => {
    if (isGone) cache.delete(object.metadata.name)
    else cache.set(object.metadata.name, object)
    enqueue(keyOf(object.metadata))
  }
  async function watch(version) {
    const { body } = await pool.request({
      method: 'GET',
      path: `${path}?watch=true&resourceVersion=${version}`,
      headers,
    })
    let latest = version
    for await (const line of createInterface({ input: body })) {
      const { type, object } = JSON.parse(line)
      if (type === 'ERROR') return inform(path, cache, keyOf)
      latest = object.metadata.resourceVersion
      take(object, type === 'DELETED')
    }
    return watch(latest)
  }
  const { items, metadata } = await send('GET', path)
  for (const item of items) take(item)
  void watch(metadata.resourceVersion)
}

await Promise.all([
  inform(widgetsPath, widgets, ({ name }) => name),
  inform(mapsPath, maps, ({ ownerReferences }) => ownerReferences?.[0].name),
])
isSynced = true
enqueue()
console.log('listed')

import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { messageOf } from 'ebbtide'
import { Deployment, Pod } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { Agent, request } from 'undici'
import { tokenFor } from '../../runtime/sandbox/install.ts'
import { BIN, ROOT, startProgram } from '../support/cli.ts'
import { findHelm } from '../support/helm.ts'
import { seriesIn } from '../support/series.ts'
import { clusterPrograms, isReady, kubectl, run } from './support.ts'

const Lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases', namespaced: true }

export const manifests = (...args) => run(process.execPath, [BIN, 'manifests', ...args])

export const apply = (sandbox, yaml) => kubectl(sandbox, ['apply', '--server-side', '-f', '-'], yaml)

/** Waits until the namespace's Deployments have only new Pods, and all are ready. */
export async function rolledOut(sandbox, namespace) {
  const { kube } = sandbox
  const probe = async () => {
    const deployments = await kube.list(Deployment, { namespace })
    const pods = (await kube.list(Pod, { namespace })).filter(({ spec }) => spec.restartPolicy === 'Always')
    const isDone = ({ metadata, spec, status }) =>
      status.observedGeneration === metadata.generation && status.updatedReplicas === spec.replicas
    const wanted = deployments.reduce((sum, { spec }) => sum + spec.replicas, 0)
    if (wanted > 0 && deployments.every(isDone) && pods.length === wanted && pods.every(isReady)) return pods
    throw new Error(
      JSON.stringify(pods.filter((pod) => !isReady(pod)).map(({ metadata, status }) => [metadata.name, status])),
    )
  }
  return waitFor(`the rollout in ${namespace}`, probe, '4m')
}

export const podsOf = ({ kube }, namespace, component) =>
  kube.list(Pod, { namespace, labelSelector: `app.kubernetes.io/component=${component}` })

export const logOf = (sandbox, { metadata }, ...flags) =>
  kubectl(sandbox, ['logs', '-n', metadata.namespace, metadata.name, ...flags])

/** The bridge's Pod that holds the Lease, if one does. */
export async function leaderIn(sandbox, namespace) {
  const holders = (await sandbox.kube.list(Lease, { namespace })).map(({ spec }) => spec.holderIdentity ?? '')
  const bridges = await podsOf(sandbox, namespace, 'bridge')
  return bridges.find(({ metadata }) => holders.some((holder) => holder.startsWith(metadata.name)))
}

export async function helm({ kubeconfig }, ...args) {
  const env = { HOME: dirname(kubeconfig), KUBECONFIG: kubeconfig }
  return run(await findHelm(), args, { env })
}

/** The shell commands of a page's section, as a user would paste them once these words are replaced. */
export async function documented(page, heading, words) {
  const [, section] = (await readFile(`${ROOT}docs/${page}`, 'utf8')).split(`\n## ${heading}\n`)
  const [, script] = /```sh\n(.*?)```/s.exec(section)
  return script.replace(/\b[A-Z]+\b/g, (word) => words[word] ?? word)
}

/** Every object in the cluster of which a name, a namespace or a label has this word, as `KIND NAME`. */
export async function objectsOf(sandbox, word) {
  const kinds = (await kubectl(sandbox, ['api-resources', '--verbs=list', '-o', 'name'])).trim().split('\n')
  const lasting = kinds.filter((kind) => !/^(events|componentstatuses)\b/.test(kind))
  const { items } = JSON.parse(await kubectl(sandbox, ['get', lasting.join(), '--all-namespaces', '-o', 'json']))
  return items
    .filter(({ metadata: { name, namespace, labels } }) => JSON.stringify([name, namespace, labels]).includes(word))
    .map(({ kind, metadata }) => `${kind} ${metadata.name}`)
    .sort()
}

/** Follows the logs of the namespace's running Pods. The function that it returns gives them once those have ended. */
export async function followLogs(sandbox, namespace) {
  const program = join(await clusterPrograms(), 'kubectl')
  const pods = (await sandbox.kube.list(Pod, { namespace })).filter(isReady)
  const followers = pods.map(({ metadata }) =>
    startProgram(program, [
      `--kubeconfig=${sandbox.kubeconfig}`,
      `--cache-dir=${sandbox.kubeconfig}.cache`,
      'logs',
      '--follow',
      '-n',
      namespace,
      metadata.name,
    ]),
  )
  await waitFor('the logs', () => followers.every(({ seen }) => seen.stdout))
  return async () => (await Promise.all(followers.map(({ done }) => done))).map(({ stdout }) => stdout)
}

/** A way to scrape the autoscaler's gauges at its Service, as the ServiceAccount `monitoring/prometheus`. */
export async function gaugeScraper(sandbox, namespace) {
  const port = await sandbox.node.forward(`autoscaler-bridge.${namespace}.svc.cluster.local`, 8443)
  const token = await tokenFor(sandbox.kube, { namespace: 'monitoring', name: 'prometheus' })
  // Without a ServiceMonitor, each replica makes its own certificate.
  const dispatcher = new Agent({ connect: { rejectUnauthorized: false }, pipelining: 0 })
  return async (path, name) => {
    const headers = { authorization: `Bearer ${token}` }
    const { statusCode, body } = await request(`https://127.0.0.1:${port}${path}`, { dispatcher, headers })
    const text = await body.text()
    if (statusCode !== 200) throw new Error(`${path} answered ${statusCode}: ${text}`)
    return seriesIn(text, name)
  }
}

/** Asks again and again while `action` runs. Returns the different answers, sorted, with an error's message as one. */
export async function answersDuring(action, ...questions) {
  const answers = new Set()
  let isOver = false
  const asking = questions.map(async (ask) => {
    for (; !isOver; await delay(20)) answers.add(await ask().catch(messageOf))
  })
  try {
    await action()
  } finally {
    isOver = true
    await Promise.all(asking)
  }
  return [...answers].sort()
}

import { execFile } from 'node:child_process'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { Deployment, Pod, Service } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { describe, inject } from 'vitest'
import { findCondaEnvironment } from '../../runtime/sandbox/programs.ts'
import { CLUSTER_ENVIRONMENT } from '../../runtime/sandbox/releases.ts'
import { temporaryDirectory } from '../support/cli.ts'

/** A suite that is skipped where the machine cannot host a node. */
export const onNode = describe.skipIf(inject('missingForNode').length > 0)

export const RESTRICTED = { 'pod-security.kubernetes.io/enforce': 'restricted' }

/** What restricted Pod Security asks of a container. */
export const securityContext = {
  runAsNonRoot: true,
  runAsUser: 65532,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
}

/** Gives what the program printed, or throws with that. */
export async function run(command, args, { input = '', ...options } = {}) {
  const running = promisify(execFile)(command, args, { maxBuffer: 2 ** 28, ...options })
  running.child.stdin.on('error', () => {}).end(input)
  return (await running).stdout
}

/** The directory of kubectl and Prometheus, in the versions that the sandbox installs. */
export async function clusterPrograms() {
  return join(await findCondaEnvironment(CLUSTER_ENVIRONMENT, { env: process.env, progress: console.error }), 'bin')
}

export async function kubectl({ kubeconfig }, args, input = '') {
  const flags = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${kubeconfig}.cache`]
  return run(join(await clusterPrograms(), 'kubectl'), [...flags, ...args], { input })
}

/** A build context with this Dockerfile, until the end of the test. */
export async function contextWith(dockerfile) {
  const directory = await temporaryDirectory()
  await writeFile(join(directory, 'Dockerfile'), dockerfile)
  return directory
}

export const isReady = ({ metadata, status }) =>
  !metadata.deletionTimestamp && !!status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True')

export function readyPod({ kube }, ref) {
  const probe = async () => {
    const pod = await kube.get(Pod, ref)
    if (isReady(pod)) return pod
    throw new Error(JSON.stringify(pod.status))
  }
  return waitFor(`${ref.name} to be ready`, probe, '3m')
}

/** Runs a server as a Deployment with a Service, and waits for it. Returns a local port that leads to the Service. */
export async function deploy({ kube, node }, metadata, container, { port, path, ...pod }) {
  const { namespace, name } = metadata
  const labels = { app: name }
  const readinessProbe = { httpGet: { path, port }, periodSeconds: 1, timeoutSeconds: 10 }
  const containers = [
    { name: 'server', ports: [{ containerPort: port }], readinessProbe, securityContext, ...container },
  ]
  await kube.create(Deployment, {
    metadata,
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers, ...pod } } },
  })
  await kube.create(Service, { metadata, spec: { selector: labels, ports: [{ port }] } })
  const local = await node.forward(`${name}.${namespace}.svc.cluster.local`, port)
  await waitFor(`${name} to answer`, async () => (await fetch(`http://127.0.0.1:${local}${path}`)).ok, '3m')
  return local
}

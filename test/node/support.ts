import { execFile } from 'node:child_process'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { Pod } from 'ebbtide/kinds'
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

import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import { mapConcurrently } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { BRIDGE_NODE_OPTIONS } from '../../../runtime/manifests/workloads.ts'
import { tokenFor } from '../../../runtime/sandbox/install.ts'
import { startSandboxWithPlane } from '../../../runtime/testing/sandbox.ts'
import { bundleLauncher } from './bundles.ts'
import set, { Widget } from './ours.ts'

const HERE = resolve('test/bench/rivals')

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]
export const median = (values) => percentile(values, 0.5)

/** @param field `VmRSS` for now, or `VmHWM` for the peak. Linux only. */
export function megabytesOf({ pid }, field = 'VmRSS') {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024
}

/** The processor time that these processes have used, in all their threads. Linux only. */
export function cpuMsOf(programs) {
  const MS_PER_TICK = 10
  const fieldsOf = ({ pid }) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')
  return programs
    .map(fieldsOf)
    .reduce((sum, fields) => sum + MS_PER_TICK * (Number(fields[11]) + Number(fields[12])), 0)
}

/** The fluent client has dependencies that nothing else here needs. */
export function installPeers() {
  if (existsSync(`${HERE}/peers/node_modules`)) return
  execFileSync('npm', ['install', '--no-package-lock', '--no-audit', '--no-fund', '--ignore-scripts'], {
    cwd: `${HERE}/peers`,
    stdio: ['ignore', 2, 2],
  })
}

/** One API server on which the rivals take turns, each in a namespace of its own and under a ServiceAccount. */
export async function withArena(work, { controllers = false } = {}) {
  const sandbox = await startSandboxWithPlane({ controllers })
  let namespaces = 0
  try {
    await sandbox.install(set)
    const rules = [{ apiGroups: ['', 'bench.ebbtide.dev'], resources: ['*'], verbs: ['*'] }]
    const [apiVersion, metadata] = ['rbac.authorization.k8s.io/v1', { name: 'rival' }]
    await sandbox.apply(
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
      { apiVersion, kind: 'ClusterRole', metadata, rules },
      {
        ...{ apiVersion, kind: 'ClusterRoleBinding', metadata },
        roleRef: { kind: 'ClusterRole', name: 'rival' },
        subjects: [{ kind: 'ServiceAccount', namespace: 'default', name: 'rival' }],
      },
    )
    const token = await tokenFor(sandbox.plane.kube, { namespace: 'default', name: 'rival' })
    const KUBECONFIG = await sandbox.plane.writeKubeconfig('rival', { token })

    const script =
      (name, ...args) =>
      async (namespace) => [
        sandbox.plane.workspace.spawn('rival', process.execPath, [`${HERE}/${name}.mjs`, ...args], {
          KUBECONFIG,
          WATCH_NAMESPACE: namespace,
        }),
      ]
    const install = (namespace, chosen = set) =>
      sandbox.install(chosen, { settings: { POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace } })
    const launch = bundleLauncher(sandbox.plane.workspace)
    /** Each starts a rival, and gives its processes. */
    const rivals = {
      floor: script('floor'),
      sameRequests: script('floor', '--same-requests'),
      cached: script('cached'),
      cachedWithSameRequests: script('cached', '--same-requests'),
      informer: script('informer'),
      fluent: script('peers/fluent'),
      async twoProcesses(namespace, module = 'ours.ts', chosen = set, route = (env) => env) {
        const installed = await install(namespace, chosen)
        const env = await route(installed.functions)
        const functions = await launch(module, ['serve'], env)
        const bridge = await launch(
          module,
          ['bridge', `--sink=${functions.urls.functions}`],
          await route({ ...installed.bridge, NODE_OPTIONS: BRIDGE_NODE_OPTIONS }),
        )
        const programs = [bridge, functions]
        /** As when Knative starts an instance: it remembers nothing, and none of its code is optimized. */
        const replaceFunctions = async () => {
          await programs[1].stop()
          programs[1] = await launch(module, ['serve'], { ...env, PORT: new URL(functions.urls.functions).port })
        }
        return Object.assign(programs, { replaceFunctions })
      },
      async oneProcess(namespace) {
        return [await launch('ours.ts', ['run'], { ...(await install(namespace)).bridge, KUBECONFIG })]
      },
    }

    async function backlog(count, spec = {}, status = undefined) {
      const namespace = `round-${++namespaces}`
      await sandbox.kube.create(Namespace, { metadata: { name: namespace } })
      await mapConcurrently(
        Array.from({ length: count }, (_, index) => `w${index}`),
        16,
        async (name) => {
          const { metadata } = await sandbox.kube.create(Widget, {
            metadata: { namespace, name },
            spec: { value: 'first', ...spec },
          })
          if (status) await sandbox.kube.patch(Widget, metadata, { status }, 'status')
        },
      )
      return namespace
    }

    /** Notes when each Widget's status comes to match its spec, from now on. */
    async function observe(namespace) {
      const path = `/apis/bench.ebbtide.dev/v1/namespaces/${namespace}/widgets`
      const { metadata } = await sandbox.plane.kube.request('list', { method: 'GET', path: `${path}?limit=1` })
      const stop = new AbortController()
      const watch = {
        method: 'GET',
        path: `${path}?watch=true&resourceVersion=${metadata.resourceVersion}`,
        idleMs: 3_600_000,
      }
      const { body } = await sandbox.plane.kube.send({ ...watch, signal: stop.signal })
      const [doneAt, awaited] = [new Map(), new Map()]
      createInterface({ input: Readable.from(body) })
        .on('error', () => {})
        .on('close', () => stop.abort(new Error("the API server ended the observer's watch")))
        .on('line', (line) => {
          const { metadata, spec, status } = JSON.parse(line).object
          if (status?.value !== spec?.value) return
          doneAt.set(metadata.name, performance.now())
          awaited.get(`${metadata.name} ${spec.value}`)?.()
        })
      return {
        doneAt,
        stop: () => stop.abort(),
        /** From sending an edit until its status is seen, in milliseconds. */
        async timeEdit(name) {
          const [value, startedAt] = [crypto.randomUUID(), performance.now()]
          const seen = new Promise((resolve) => awaited.set(`${name} ${value}`, resolve))
          await Promise.all([sandbox.kube.patch(Widget, { namespace, name }, { spec: { value } }), seen])
          return doneAt.get(name) - startedAt
        },
        all: (count) =>
          waitFor(`${count} statuses`, () => doneAt.size >= count || stop.signal.aborted, '20m').then(() =>
            stop.signal.throwIfAborted(),
          ),
      }
    }

    return await work({ sandbox, rivals, backlog, observe })
  } finally {
    await sandbox.stop()
  }
}

export const stopAll = (programs) => Promise.all(programs.map((program) => program.stop()))

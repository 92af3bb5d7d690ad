import type { FunctionSet } from '../api/function-set.ts'
import type { KubeClient } from '../kube/client.ts'
import type { Manifest } from '../manifests/manifest.ts'
import { ControlPlane } from '../sandbox/control-plane.ts'
import { applyManifests } from '../sandbox/install.ts'
import { type KnativeService, startKnativeService } from '../sandbox/knative.ts'
import { type RunPod, runKubelet } from '../sandbox/kubelet.ts'
import { type SandboxNode, startNode } from '../sandbox/node/index.ts'
import { type PrometheusSetup, type SandboxPrometheus, startPrometheus } from '../sandbox/prometheus.ts'
import { type SandboxServer, type ServerSetup, startServer } from '../sandbox/server.ts'
import { type Duration, toMilliseconds } from '../util/duration.ts'
import { createLogger } from '../util/logger.ts'
import { type Installed, type InstallOptions, install, type SettingTexts } from './installation.ts'
import { type Launched, launch } from './launch.ts'
import { type Operator, type RunOptions, startOperator } from './operator.ts'

export interface SandboxOptions {
  /** `false` leaves out kube-controller-manager and the fake kubelet: no Pods, no garbage collection, a faster start. */
  readonly controllers?: boolean
  /** `true` runs Pods on a real kubelet, in place of the fake one. `missingForNode` says whether this machine can. */
  readonly node?: boolean
  /** What a Pod does before it turns ready. By default nothing. */
  readonly runPod?: RunPod
  /** Hears what is being installed and started. By default only installs are shown, on stderr. */
  readonly onProgress?: (message: string) => void
}

/** A throwaway cluster of real programs on loopback. It leaves nothing behind, however this process ends. */
export interface Sandbox {
  /** The path of the administrator's kubeconfig. */
  readonly kubeconfig: string
  /** The administrator's client. */
  readonly kube: Pick<KubeClient, 'get' | 'list' | 'create' | 'apply' | 'patch' | 'delete'>
  /** Applies objects of any kind, such as another project's CustomResourceDefinitions. */
  apply(...manifests: Manifest[]): Promise<void>
  /** Installs a set and runs it in this process, under the permissions that its declarations give it. */
  run(set: FunctionSet, options?: RunOptions): Promise<Operator>
  /** Installs a set without running it, for `launch`. */
  install(set: FunctionSet, options?: InstallOptions): Promise<Installed>
  /** Starts `ebbtide serve`, `bridge` or `run` as a process with these variables alone, and waits until it has started. */
  launch(args: readonly string[], env: SettingTexts): Promise<Launched>
  /**
   * Puts `ebbtide serve SET` behind a fake Knative, which starts the process on the first request and stops it
   * after `idle` without one (a minute by default).
   */
  knative(set: string, env: SettingTexts, idle?: Duration): Promise<KnativeService>
  prometheus(setup?: PrometheusSetup): Promise<SandboxPrometheus>
  /** Starts any HTTP server on a free port, and waits until it is ready. It ends with the sandbox at the latest. */
  server(setup: ServerSetup): Promise<SandboxServer>
  /** Writes a file that is removed with the sandbox, and returns its path. */
  write(name: string, content: string | Uint8Array): Promise<string>
  stop(): Promise<void>
}

/** A sandbox whose Pods run in containers. */
export interface SandboxWithNode extends Sandbox {
  readonly node: SandboxNode
}

/** Knative's default. */
const KNATIVE_TIMEOUT_MS = 300_000

/**
 * Starts a real control plane on loopback, and first installs its programs if they are missing.
 *
 * @example
 * ```ts
 * const sandbox = await startSandbox()
 * try {
 *   const operator = await sandbox.run(functionSet('demo', { hello: singleton({ run: (c) => c.log.info('hello') }) }))
 *   await operator.settled()
 * } finally {
 *   await sandbox.stop()
 * }
 * ```
 */
export function startSandbox(options: SandboxOptions & { readonly node: true }): Promise<SandboxWithNode>
export function startSandbox(options?: SandboxOptions): Promise<Sandbox>
export function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  return startSandboxWithPlane(options)
}

interface Cluster {
  readonly plane: ControlPlane
  readonly node?: SandboxNode
}

/** For the project's own fault tests, which also reach the programs behind a sandbox. */
export async function startSandboxWithPlane(options: SandboxOptions): Promise<Sandbox & Cluster> {
  const { controllers = true, runPod = () => {}, onProgress = showInstalls } = options
  const search = { env: process.env, progress: onProgress }
  if (options.node && !controllers) throw new Error('a real node needs the controllers: leave out controllers: false')
  if (options.node && options.runPod) throw new Error("a real node runs each Pod's containers: leave out runPod")
  const cluster: Cluster = options.node
    ? await startNode(search)
    : { plane: await ControlPlane.start({ ...search, controllers }) }
  const { plane, node } = cluster
  const lifetime = new AbortController()
  const kubelet =
    controllers && !node ? runKubelet(plane.kube, runPod, createLogger('error'), lifetime.signal) : undefined
  const running: { stop(): Promise<void> }[] = []
  return {
    ...cluster,
    kubeconfig: plane.kubeconfig,
    kube: plane.kube,
    apply: (...manifests) => applyManifests(plane, manifests),
    install: (set, installOptions = {}) => install(plane, set, installOptions),
    async run(set, runOptions = {}) {
      const operator = await startOperator(plane, set, runOptions)
      running.push(operator)
      return operator
    },
    launch: (args, env) => launch(plane.workspace, args, env),
    async knative(set, env, idle = '1m') {
      const service = await startKnativeService({
        idleMs: toMilliseconds(idle, 'the idle time'),
        timeoutMs: KNATIVE_TIMEOUT_MS,
        async start() {
          const program = await launch(plane.workspace, ['serve', set], { ...env, PORT: '0', K_SERVICE: 'functions' })
          return { program, url: program.urls.functions ?? '' }
        },
      })
      running.push(service)
      return service
    },
    prometheus: (setup = {}) => startPrometheus(plane, setup, search),
    server: (setup) => startServer(plane.workspace, setup),
    write: (name, content) => plane.workspace.write(name, content),
    async stop() {
      await Promise.allSettled(running.map((each) => each.stop()))
      lifetime.abort()
      await kubelet
      await plane.stop()
    },
  }
}

function showInstalls(message: string): void {
  if (!message.startsWith('Starting')) process.stderr.write(`${message}\n`)
}

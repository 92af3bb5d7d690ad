import { generateKeyPairSync, randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { selfSigned } from '../http/certificates.ts'
import type { KeyPair } from '../http/listen.ts'
import { KubeClient } from '../kube/client.ts'
import { type Connection, connect } from '../kube/transport.ts'
import { systemClock } from '../util/clock.ts'
import { loopback, type Network, SERVICE_RANGE } from './network.ts'
import type { ProgramSearch } from './program-cache.ts'
import { findPrograms } from './programs.ts'
import { despitePortRaces, freePort, waitOn } from './waiting.ts'
import { type Program, Workspace } from './workspace.ts'

export interface ControlPlaneOptions extends ProgramSearch {
  /** Also runs kube-controller-manager. */
  readonly controllers: boolean
}

type OpenNetwork<N extends Network> = (workspace: Workspace) => Promise<N>

type Paths = Record<'etcd' | 'kube-apiserver' | 'kube-controller-manager', string>

const YEAR_MS = 365 * 86_400_000

/** A real etcd, API server and controller manager on loopback, in a temporary directory. */
export class ControlPlane<N extends Network = Network> {
  readonly network: N
  readonly workspace: Workspace
  readonly url: string
  /** The API server's certificate, which is its own CA and is valid for `localhost` and `127.0.0.1`. */
  readonly tls: KeyPair
  readonly adminToken = randomUUID()
  readonly kube: KubeClient
  readonly #paths: Paths
  readonly #options: ControlPlaneOptions
  readonly #connection: Connection
  #etcdUrl = ''
  #apiServer: Program | undefined
  #controllerManager: Program | undefined

  private constructor(network: N, paths: Paths, port: number, tls: KeyPair, options: ControlPlaneOptions) {
    this.network = network
    this.workspace = network.workspace
    this.url = `https://127.0.0.1:${port}`
    this.tls = tls
    this.#paths = paths
    this.#options = options
    const credentials = { headers: { authorization: `Bearer ${this.adminToken}` }, tls: { ca: tls.cert } }
    const cluster = { server: new URL(this.url), namespace: 'default', credentials: async () => credentials }
    this.#connection = connect(cluster, { clock: systemClock, timeoutMs: 60_000, userAgent: 'ebbtide-sandbox' })
    this.kube = new KubeClient(this.#connection.send, 'sandbox')
  }

  static start(options: ControlPlaneOptions): Promise<ControlPlane> {
    return ControlPlane.startIn(async (workspace) => loopback(workspace), options)
  }

  static async startIn<N extends Network>(
    open: OpenNetwork<N>,
    options: ControlPlaneOptions,
  ): Promise<ControlPlane<N>> {
    const names = [
      'etcd',
      'kube-apiserver',
      ...(options.controllers ? (['kube-controller-manager'] as const) : []),
    ] as const
    const paths = await findPrograms(names, options)
    const validity = { notBefore: Date.now() - YEAR_MS, notAfter: Date.now() + YEAR_MS }
    return despitePortRaces(async () => {
      const workspace = await Workspace.create()
      let plane: ControlPlane<N> | undefined
      try {
        const network = await open(workspace)
        const tls = await selfSigned({ hosts: network.hosts, ...validity })
        plane = new ControlPlane(network, paths, await freePort(), tls, options)
        await plane.#boot()
        return plane
      } catch (error) {
        await (plane ? plane.stop() : workspace.close())
        throw error
      }
    })
  }

  /** The administrator's kubeconfig. */
  get kubeconfig(): string {
    return this.file('kubeconfig')
  }

  file(name: 'kubeconfig' | 'tls.crt' | 'tls.key' | 'accounts.key' | 'tokens.csv'): string {
    return join(this.workspace.directory, name)
  }

  writeKubeconfig(name: string, user: object, namespace = 'default', server = this.url): Promise<string> {
    const cluster = { server, 'certificate-authority-data': Buffer.from(this.tls.cert).toString('base64') }
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'sandbox',
      clusters: [{ name: 'sandbox', cluster }],
      users: [{ name: 'sandbox', user }],
      contexts: [{ name: 'sandbox', context: { cluster: 'sandbox', user: 'sandbox', namespace } }],
    }
    return this.workspace.write(name, JSON.stringify(config, undefined, 2))
  }

  /** Kills the API server and starts it again on the same port and data. */
  async restartApiServer(): Promise<void> {
    await this.#apiServer?.stop()
    await this.#startApiServer()
  }

  /** The garbage collector looks for new kinds only every 30 s, and at once when it starts. */
  async restartControllers(): Promise<void> {
    if (!this.#options.controllers) return
    await this.#controllerManager?.stop()
    const program = this.network.spawn('kube-controller-manager', this.#paths['kube-controller-manager'], [
      `--kubeconfig=${this.kubeconfig}`,
      `--service-account-private-key-file=${this.file('accounts.key')}`,
      `--root-ca-file=${this.file('tls.crt')}`,
      '--leader-elect=false',
      '--secure-port=0',
      '--kube-api-qps=500',
      '--kube-api-burst=1000',
      // Its default is outside the workspace, and it would create it.
      `--flex-volume-plugin-dir=${join(this.workspace.directory, 'volume-plugins')}`,
      ...this.network.controllerManagerFlags,
    ])
    this.#controllerManager = program
    const path = '/api/v1/namespaces/default/serviceaccounts/default'
    await waitOn(program, () => this.kube.request('find the default account', { method: 'GET', path }))
  }

  async stop(): Promise<void> {
    await this.#connection.close()
    await this.network.close()
  }

  async #boot(): Promise<void> {
    const { progress, controllers } = this.#options
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
    await Promise.all([
      this.workspace.write('tls.crt', this.tls.cert),
      this.workspace.write('tls.key', this.tls.key),
      this.workspace.write('accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }).toString()),
      this.workspace.write('tokens.csv', `${this.adminToken},admin,admin,system:masters\n`),
      this.writeKubeconfig('kubeconfig', { token: this.adminToken }),
    ])
    progress('Starting etcd and kube-apiserver')
    await this.network.publish(Number(new URL(this.url).port))
    await this.#startEtcd()
    await this.#startApiServer()
    if (controllers) progress('Starting kube-controller-manager')
    await this.restartControllers()
  }

  async #startEtcd(): Promise<void> {
    const port = await freePort()
    await this.network.publish(port)
    const [client, peer] = [`http://127.0.0.1:${port}`, `http://127.0.0.1:${await freePort()}`]
    const args = [
      `--data-dir=${join(this.workspace.directory, 'etcd')}`,
      `--listen-client-urls=${client}`,
      `--advertise-client-urls=${client}`,
      `--listen-peer-urls=${peer}`,
      `--initial-advertise-peer-urls=${peer}`,
      `--initial-cluster=default=${peer}`,
      '--unsafe-no-fsync',
    ]
    // The user's own ETCD_ variables would clash with these flags. Version 3.4 wants to be told that Arm is meant.
    const etcd = this.network.spawn(
      'etcd',
      this.#paths.etcd,
      args,
      process.arch === 'arm64' ? { ETCD_UNSUPPORTED_ARCH: 'arm64' } : {},
    )
    await waitOn(etcd, async () => (await (await fetch(`${client}/health`)).text()).includes('true'))
    this.#etcdUrl = client
  }

  async #startApiServer(): Promise<void> {
    const program = this.network.spawn('kube-apiserver', this.#paths['kube-apiserver'], [
      `--etcd-servers=${this.#etcdUrl}`,
      ...this.network.apiServerFlags,
      `--secure-port=${new URL(this.url).port}`,
      `--tls-cert-file=${this.file('tls.crt')}`,
      `--tls-private-key-file=${this.file('tls.key')}`,
      `--token-auth-file=${this.file('tokens.csv')}`,
      '--authorization-mode=RBAC',
      `--service-account-key-file=${this.file('accounts.key')}`,
      `--service-account-signing-key-file=${this.file('accounts.key')}`,
      `--service-cluster-ip-range=${SERVICE_RANGE}`,
      `--kubelet-client-certificate=${this.file('tls.crt')}`,
      `--kubelet-client-key=${this.file('tls.key')}`,
      // As strict as OpenShift, so that permissions which work here work there.
      '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
      // With no controller to make each namespace's default ServiceAccount, that plug-in would refuse every Pod.
      ...(this.#options.controllers ? [] : ['--disable-admission-plugins=ServiceAccount']),
    ])
    this.#apiServer = program
    await waitOn(program, async () => {
      const { status, body } = await this.kube.send({ method: 'GET', path: '/readyz' })
      await body.text()
      return (
        status === 200 &&
        this.kube.request('find the default namespace', { method: 'GET', path: '/api/v1/namespaces/default' })
      )
    })
  }
}

import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { Node } from '../../kinds.ts'
import type { CondaEnvironment } from '../conda.ts'
import { ControlPlane } from '../control-plane.ts'
import type { ProgramSearch } from '../program-cache.ts'
import { findCondaEnvironment } from '../programs.ts'
import { CLUSTER_ENVIRONMENT } from '../releases.ts'
import { outputOf, waitOn } from '../waiting.ts'
import { API_SERVICE_ADDRESS, CLUSTER_DOMAIN, NODE_ADDRESS, NODE_NAME } from './addresses.ts'
import { Box } from './box.ts'
import {
  CNI_CONFIGURATION,
  CONTAINERD_SOCKET,
  containerdConfiguration,
  corefile,
  KUBE_PROXY_FLAGS,
  kubeletConfiguration,
} from './configuration.ts'
import { Images } from './images.ts'
import { missingForNode } from './requirements.ts'
import { pathIn } from './shell.ts'

/** A real kubelet and containerd, with Services and cluster DNS. It has no route out, and so pulls no image. */
export interface SandboxNode {
  /**
   * Builds the directory's Dockerfile, gives the node the image, and returns its name. The argument `BASE` names an image
   * with Node 24 and BusyBox, unless `args` says otherwise.
   */
  build(directory: string, args?: Readonly<Record<string, string>>): Promise<string>
  /** Gives the node the images in an archive, such as `docker save` writes. */
  load(archive: string): Promise<void>
  /** A port on 127.0.0.1 that leads to this one of a Pod or a Service, given by its address or its full name. */
  forward(host: string, port: number): Promise<number>
  /** Lets Pods call a port on this machine's 127.0.0.1. Returns the `ADDRESS:PORT` by which they do. */
  expose(port: number): Promise<string>
}

const NETWORKING: CondaEnvironment = { packages: ['coredns=1.8.4', 'cni-plugins=1.3.0'], programs: ['coredns'] }

/** The directories of the two environments. */
interface Installed {
  readonly kubernetes: string
  readonly networking: string
}

/** Starts a control plane and its one node. Stopping the control plane ends both. */
export async function startNode(search: ProgramSearch): Promise<{ plane: ControlPlane; node: SandboxNode }> {
  const missing = await missingForNode()
  if (missing.length > 0) throw new Error(`a real node needs ${missing.join('; ')}`)
  const installed = {
    kubernetes: await findCondaEnvironment(CLUSTER_ENVIRONMENT, search),
    networking: await findCondaEnvironment(NETWORKING, search),
  }
  // The control plane must be of the kubelet's version, whatever other one the machine has.
  const env = { ...search.env, KUBEBUILDER_ASSETS: join(installed.kubernetes, 'bin') }
  const plane = await ControlPlane.startIn((workspace) => Box.open(workspace, pathIn(env)), {
    ...search,
    env,
    controllers: true,
  })
  const box = plane.network
  const images = new Images(box, search)
  try {
    search.progress('Starting containerd, the kubelet, kube-scheduler, kube-proxy and CoreDNS')
    await startContainerd(box, installed)
    await images.addPause()
    await startKubelet(plane, installed)
    await startServices(plane, installed)
  } catch (error) {
    await plane.stop()
    throw error
  }
  const node: SandboxNode = {
    build: (directory, args = {}) => images.build(directory, args),
    load: (archive) => images.load(archive),
    forward: async (host, port) => box.relays.inwards({ host, port: checked(port) }),
    expose: async (port) => box.expose(checked(port)).then(() => `${NODE_ADDRESS}:${port}`),
  }
  return { plane, node }
}

function checked(port: number): number {
  if (Number.isInteger(port) && port > 0 && port < 65_536) return port
  throw new Error(`a port is a whole number from 1 to 65535, and ${JSON.stringify(port)} is not`)
}

async function startContainerd(box: Box, { networking }: Installed): Promise<void> {
  const { workspace } = box
  const cni = join(workspace.directory, 'cni')
  await mkdir(cni)
  await workspace.write('cni/pods.conflist', JSON.stringify(CNI_CONFIGURATION))
  const file = await workspace.write('containerd.toml', containerdConfiguration(join(networking, 'lib/cni'), cni))
  const containerd = box.enter('containerd', 'containerd', [`--config=${file}`])
  await waitOn(containerd, () => outputOf(box.enter('test', 'test', ['-S', CONTAINERD_SOCKET])))
}

async function startKubelet(plane: ControlPlane<Box>, { kubernetes }: Installed): Promise<void> {
  const { network: box, workspace, kube } = plane
  const kubeconfig = `--kubeconfig=${plane.kubeconfig}`
  const alone = ['--leader-elect=false', '--secure-port=0']
  const scheduler = box.spawn('kube-scheduler', join(kubernetes, 'bin/kube-scheduler'), [kubeconfig, ...alone])
  const file = await workspace.write('kubelet.json', JSON.stringify(kubeletConfiguration(plane.file('tls.crt'))))
  const flags = [kubeconfig, `--config=${file}`, `--node-ip=${NODE_ADDRESS}`]
  const kubelet = box.enter('kubelet', join(kubernetes, 'bin/kubelet'), flags)
  await waitOn(kubelet, async () => {
    const { spec, status } = (await kube.get(Node, { name: NODE_NAME })) ?? {}
    return !spec?.taints?.length && status?.conditions?.some((each) => each.type === 'Ready' && each.status === 'True')
  })
  await waitOn(scheduler, () => true)
}

async function startServices(plane: ControlPlane<Box>, { kubernetes, networking }: Installed): Promise<void> {
  const { network: box, workspace, kubeconfig } = plane
  const flags = [`--kubeconfig=${kubeconfig}`, ...KUBE_PROXY_FLAGS]
  const proxy = box.enter('kube-proxy', join(kubernetes, 'bin/kube-proxy'), flags)
  const file = await workspace.write('Corefile', corefile(kubeconfig))
  const dns = box.enter('coredns', join(networking, 'bin/coredns'), ['-conf', file])
  const knowsApiService = async (command: string, ...args: string[]): Promise<boolean> =>
    (await outputOf(box.enter(command, command, args))).includes(API_SERVICE_ADDRESS)
  await waitOn(proxy, () => knowsApiService('nft', 'list', 'ruleset'))
  const name = `kubernetes.default.svc.${CLUSTER_DOMAIN}`
  await waitOn(dns, () => knowsApiService('busybox', 'nslookup', '-type=a', name, NODE_ADDRESS))
}

import { BRIDGE, CLUSTER_DOMAIN, NODE_ADDRESS, POD_RANGE } from './addresses.ts'

export const PAUSE_IMAGE = 'dev.local/pause:1'
export const CONTAINERD_SOCKET = '/run/containerd/containerd.sock'

/** @param plugins The directory of the CNI's programs. */
export function containerdConfiguration(plugins: string, cniDirectory: string): string {
  const unused = ['aufs', 'btrfs', 'zfs', 'devmapper'].map((name) => `io.containerd.snapshotter.v1.${name}`)
  // The `opt` plug-in would write to the machine's /opt.
  return `version = 2
disabled_plugins = ${JSON.stringify(['io.containerd.internal.v1.opt', ...unused])}

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${PAUSE_IMAGE}"
restrict_oom_score_adj = true
disable_apparmor = true

[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = ${JSON.stringify(plugins)}
conf_dir = ${JSON.stringify(cniDirectory)}
`
}

export const CNI_CONFIGURATION = {
  cniVersion: '1.0.0',
  name: 'pods',
  plugins: [
    {
      type: 'bridge',
      bridge: BRIDGE,
      isGateway: true,
      hairpinMode: true,
      ipam: { type: 'host-local', subnet: POD_RANGE, gateway: NODE_ADDRESS, routes: [{ dst: '0.0.0.0/0' }] },
    },
  ],
}

export function kubeletConfiguration(clientCAFile: string): object {
  return {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    containerRuntimeEndpoint: `unix://${CONTAINERD_SOCKET}`,
    cgroupDriver: 'cgroupfs',
    failCgroupV1: false,
    failSwapOn: false,
    // It then checks the kernel's settings, and never writes them.
    protectKernelDefaults: true,
    oomScoreAdj: 0,
    clusterDNS: [NODE_ADDRESS],
    clusterDomain: CLUSTER_DOMAIN,
    resolvConf: '',
    volumePluginDir: '/var/lib/volume-plugins',
    // Else a full disk would have it delete images, which cannot be pulled again.
    imageGCHighThresholdPercent: 100,
    evictionHard: { 'memory.available': '100Mi' },
    authentication: { x509: { clientCAFile }, webhook: { enabled: false }, anonymous: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
  }
}

export const KUBE_PROXY_FLAGS = [
  '--proxy-mode=nftables',
  `--cluster-cidr=${POD_RANGE}`,
  '--oom-score-adj=0',
  // Zero leaves these as they are. Some are the whole machine's.
  '--conntrack-max-per-core=0',
  '--conntrack-min=0',
  '--conntrack-tcp-timeout-established=0',
  '--conntrack-tcp-timeout-close-wait=0',
]

/** CoreDNS answers for the cluster, and says of any other name that it does not exist. */
export function corefile(kubeconfig: string): string {
  return `${CLUSTER_DOMAIN} {
  bind ${NODE_ADDRESS}
  kubernetes {
    kubeconfig ${JSON.stringify(kubeconfig)} sandbox
  }
}
. {
  bind ${NODE_ADDRESS}
  template ANY ANY {
    rcode NXDOMAIN
  }
}
`
}

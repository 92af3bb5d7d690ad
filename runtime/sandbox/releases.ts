import type { CondaEnvironment } from './conda.ts'

const CLUSTER_PROGRAMS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'prometheus'] as const
export type ClusterProgram = (typeof CLUSTER_PROGRAMS)[number]
export type ReleasedProgram = ClusterProgram | 'micromamba'

const VERSIONS = { kubernetes: '1.34.3', etcd: '3.4.16', prometheus: '2.34.0', micromamba: '2.9.0-0' } as const

export const CLUSTER_ENVIRONMENT: CondaEnvironment = {
  packages: [
    `kubernetes-server=${VERSIONS.kubernetes}`,
    // kubectl comes along for looking around a sandbox.
    `kubernetes-client=${VERSIONS.kubernetes}`,
    `etcd=${VERSIONS.etcd}`,
    `prometheus=${VERSIONS.prometheus}`,
  ],
  programs: CLUSTER_PROGRAMS,
}

export interface Release {
  readonly version: string
  readonly url: string
  readonly checksumsUrl: string
  /** The program's path inside the download, when that is a gzipped tar file. */
  readonly member?: string
}

const ARCHITECTURES: Readonly<Record<string, string>> = { x64: 'amd64', arm64: 'arm64' }

/** The makers' own build, or `undefined` where there is none: Kubernetes publishes its servers for Linux alone. */
export function releaseOf(program: ReleasedProgram, platform: string, arch: string): Release | undefined {
  const cpu = ARCHITECTURES[arch]
  if (platform !== 'linux' || !cpu) return undefined
  if (program === 'etcd') {
    const version = VERSIONS.etcd
    const [base, name] = [
      `https://github.com/etcd-io/etcd/releases/download/v${version}`,
      `etcd-v${version}-linux-${cpu}`,
    ]
    return { version, url: `${base}/${name}.tar.gz`, checksumsUrl: `${base}/SHA256SUMS`, member: `${name}/etcd` }
  }
  if (program === 'prometheus') {
    const version = VERSIONS.prometheus
    const base = `https://github.com/prometheus/prometheus/releases/download/v${version}`
    const name = `prometheus-${version}.linux-${cpu}`
    return {
      version,
      url: `${base}/${name}.tar.gz`,
      checksumsUrl: `${base}/sha256sums.txt`,
      member: `${name}/prometheus`,
    }
  }
  if (program === 'micromamba') {
    const version = VERSIONS.micromamba
    const name = `micromamba-linux-${cpu === 'amd64' ? '64' : 'aarch64'}`
    const url = `https://github.com/mamba-org/micromamba-releases/releases/download/${version}/${name}`
    return { version, url, checksumsUrl: `${url}.sha256` }
  }
  const url = `https://dl.k8s.io/release/v${VERSIONS.kubernetes}/bin/linux/${cpu}/${program}`
  return { version: VERSIONS.kubernetes, url, checksumsUrl: `${url}.sha256` }
}

import type { CondaEnvironment } from './conda.ts'

const CLUSTER_PROGRAMS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'prometheus'] as const
export type ClusterProgram = (typeof CLUSTER_PROGRAMS)[number]
export type ReleasedProgram = ClusterProgram | 'micromamba'

const VERSIONS = {
  kubernetes: '1.34.3',
  etcd: '3.4.16',
  prometheus: '2.34.0',
  micromamba: '2.9.0-0',
  envtest: '1.34.1',
} as const

// kubectl comes along for looking around a sandbox.
const KUBERNETES = ['server', 'client'].map((part) => `kubernetes-${part}=${VERSIONS.kubernetes}`)
const OTHERS = [`etcd=${VERSIONS.etcd}`, `prometheus=${VERSIONS.prometheus}`]

/** For Linux. */
export const CLUSTER_ENVIRONMENT: CondaEnvironment = {
  packages: [...KUBERNETES, ...OTHERS],
  programs: CLUSTER_PROGRAMS,
}

/** conda-forge builds Kubernetes only for Apple silicon among Macs, and the other two only for Intel. */
export function clusterEnvironmentFor(platform: string, arch: string): CondaEnvironment {
  if (platform !== 'darwin') return CLUSTER_ENVIRONMENT
  return arch === 'arm64'
    ? { packages: KUBERNETES, programs: ['kube-apiserver', 'kube-controller-manager'] }
    : { packages: OTHERS, programs: ['etcd', 'prometheus'] }
}

export interface Release {
  readonly version: string
  readonly url: string
  /** SHA-256 as `sha256sum` prints it, or in a YAML file SHA-512 as envtest's index has it. */
  readonly checksumsUrl: string
  /** The program's path inside the download, when that is a gzipped tar file. */
  readonly member?: string
}

const ARCHITECTURES: Readonly<Record<string, string>> = { x64: 'amd64', arm64: 'arm64' }
const CONDA_SUBDIRS: Readonly<Record<string, string>> = {
  'linux-amd64': 'linux-64',
  'linux-arm64': 'linux-aarch64',
  'darwin-amd64': 'osx-64',
  'darwin-arm64': 'osx-arm64',
}

/** The makers' own build, or `undefined` where there is none, as of kube-controller-manager for a Mac. */
export function releaseOf(program: ReleasedProgram, platform: string, arch: string): Release | undefined {
  const target = `${platform}-${ARCHITECTURES[arch]}`
  if (!Object.hasOwn(CONDA_SUBDIRS, target)) return undefined
  if (program === 'prometheus') {
    const version = VERSIONS.prometheus
    const base = `https://github.com/prometheus/prometheus/releases/download/v${version}`
    const name = `prometheus-${version}.${target}`
    return {
      version,
      url: `${base}/${name}.tar.gz`,
      checksumsUrl: `${base}/sha256sums.txt`,
      member: `${name}/prometheus`,
    }
  }
  if (program === 'micromamba') {
    const version = VERSIONS.micromamba
    const url = `https://github.com/mamba-org/micromamba-releases/releases/download/${version}/micromamba-${CONDA_SUBDIRS[target]}`
    return { version, url, checksumsUrl: `${url}.sha256` }
  }
  if (platform === 'darwin') return program === 'kube-controller-manager' ? undefined : envtestRelease(program, target)
  if (program === 'etcd') {
    const version = VERSIONS.etcd
    const [base, name] = [`https://github.com/etcd-io/etcd/releases/download/v${version}`, `etcd-v${version}-${target}`]
    return { version, url: `${base}/${name}.tar.gz`, checksumsUrl: `${base}/SHA256SUMS`, member: `${name}/etcd` }
  }
  const url = `https://dl.k8s.io/release/v${VERSIONS.kubernetes}/bin/linux/${ARCHITECTURES[arch]}/${program}`
  return { version: VERSIONS.kubernetes, url, checksumsUrl: `${url}.sha256` }
}

/** Kubernetes publishes its servers for Linux alone, but its controller-tools project builds these two for Macs. */
function envtestRelease(program: 'etcd' | 'kube-apiserver', target: string): Release {
  const version = `envtest-v${VERSIONS.envtest}`
  return {
    version,
    url: `https://github.com/kubernetes-sigs/controller-tools/releases/download/${version}/${version}-${target}.tar.gz`,
    checksumsUrl: 'https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml',
    member: `controller-tools/envtest/${program}`,
  }
}

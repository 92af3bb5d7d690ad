import { missingForNode, startSandbox } from 'ebbtide/testing'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { hierarchiesIn } from '../../runtime/sandbox/node/cgroups.ts'
import { temporaryDirectory } from '../support/cli.ts'

afterEach(() => {
  vi.unstubAllEnvs()
  vi.restoreAllMocks()
})

describe.runIf(process.platform === 'linux')('what a node needs', () => {
  test('root and each missing program are named, with the packages that have them', async () => {
    vi.spyOn(process, 'getuid').mockReturnValue(1000)
    vi.stubEnv('PATH', await temporaryDirectory())
    const [root, programs] = await missingForNode()
    expect(root).toBe('root')
    expect(programs).toMatch(/^buildah, .*containerd, ctr, .* \(apt-get install buildah busybox-static .*containerd /)
    await expect(startSandbox({ node: true })).rejects.toThrow(`a real node needs root; ${programs}`)
  })

  test('a cache that the node would cover is named', async () => {
    vi.spyOn(process, 'getuid').mockReturnValue(1000)
    vi.stubEnv('EBBTIDE_CACHE_DIR', '/var/lib/jenkins/cache')
    expect(await missingForNode()).toContain(
      'EBBTIDE_CACHE_DIR outside /run, /var/lib and /var/log, and it is /var/lib/jenkins/cache',
    )
  })
})

test('options that a real node cannot honour are refused', async () => {
  await expect(startSandbox({ node: true, controllers: false })).rejects.toThrow('leave out controllers: false')
  await expect(startSandbox({ node: true, runPod() {} })).rejects.toThrow('leave out runPod')
})

describe("a process's cgroups", () => {
  const mount = (root, at, options) =>
    `31 25 0:27 ${root} /sys/fs/cgroup/${at} rw shared:9 - cgroup cgroup rw,${options}\n`

  test('are found in joint, named and partly mounted hierarchies', () => {
    const mounts = [
      mount('/', 'cpuset', 'cpuset'),
      mount('/', 'cpu,cpuacct', 'cpu,cpuacct'),
      mount('/docker/1', 'memory', 'memory'),
      mount('/', 'systemd', 'xattr,name=systemd'),
    ]
    const cgroups = '5:rdma:/\n4:memory:/docker/1/job\n3:cpu,cpuacct:/a:b\n1:name=systemd:/\n0::/\n'
    expect(hierarchiesIn(cgroups, mounts.join(''))).toEqual([
      { controllers: ['memory'], directory: '/sys/fs/cgroup/memory/job' },
      { controllers: ['cpu', 'cpuacct'], directory: '/sys/fs/cgroup/cpu,cpuacct/a:b' },
      { controllers: ['name=systemd'], directory: '/sys/fs/cgroup/systemd' },
    ])
  })

  test('are none under cgroups v2', () => {
    expect(hierarchiesIn('0::/user.slice\n', '31 25 0:27 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n')).toEqual([])
  })
})

import { existsSync } from 'node:fs'
import { readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { waitFor } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { ownHierarchies } from '../../runtime/sandbox/node/cgroups.ts'
import { ROOT, startProgram, temporaryDirectory } from '../support/cli.ts'
import { contextWith, onNode } from './support.ts'

/** Starts a node with a Pod, says so, and then ends as it is told to. */
const USER = `
import { once } from 'node:events'
import { Pod } from 'ebbtide/kinds'
import { startSandbox, waitFor } from 'ebbtide/testing'

const sandbox = await startSandbox({ node: true })
const metadata = { namespace: 'default', name: 'idle' }
await sandbox.kube.create(Pod, { metadata, spec: { containers: [{ name: 'idle', image: 'dev.local/pause:1' }] } })
await waitFor('the Pod', async () => (await sandbox.kube.get(Pod, metadata)).status.phase === 'Running', '3m')
if (process.env.BUILD) sandbox.node.build(process.env.BUILD)
console.log(sandbox.kubeconfig)
const [order] = await once(process.stdin, 'data')
if (String(order) === 'throw') throw new Error('the test failed')
await sandbox.stop()
`

const SETTINGS = [
  ...['vm/overcommit_memory', 'vm/panic_on_oom', 'kernel/panic', 'kernel/panic_on_oops', 'kernel/hostname'],
  ...['kernel/keys/root_maxkeys', 'kernel/keys/root_maxbytes', 'net/ipv4/ip_forward', 'net/ipv4/ip_local_port_range'],
  ...['net/netfilter/nf_conntrack_max', 'net/bridge/bridge-nf-call-iptables'],
]
const DIRECTORIES = ['/run', '/var/lib', '/var/log', '/opt', '/etc', '/usr/libexec']

/** What a kubelet, containerd and their network change when nothing confines them. */
async function machine() {
  const names = (await Promise.all(DIRECTORIES.map((directory) => readdir(directory)))).flat()
  return {
    settings: await Promise.all(SETTINGS.map((name) => readFile(`/proc/sys/${name}`, 'utf8'))),
    files: names.filter((name) => /kube|container|cni|pods|runc|buildah|netns/.test(name)),
    mounts: await readFile('/proc/self/mounts', 'utf8'),
    links: await readdir('/sys/class/net'),
  }
}

/** The processes that have this text in their command, their cgroups or their mounts. */
async function processesWith(text) {
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name))
  const found = await Promise.all(
    pids.map(async (pid) => {
      const read = (file) => readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '')
      const [command, ...rest] = await Promise.all(['cmdline', 'cgroup', 'mountinfo'].map(read))
      return [command, ...rest].some((each) => each.includes(text)) ? [command.replaceAll('\0', ' ').trim()] : []
    }),
  )
  return found.flat()
}

async function startUser(env = {}) {
  const [before, TMPDIR] = [await machine(), await temporaryDirectory()]
  const user = startProgram(process.execPath, ['--input-type=module', '-e', USER], {
    cwd: ROOT,
    env: { ...process.env, ...env, TMPDIR },
    stdio: 'pipe',
  })
  const name = await waitFor('its workspace', async () =>
    (await readdir(TMPDIR)).find((each) => each.startsWith('ebbtide-')),
  )
  const cgroups = (await ownHierarchies()).map(({ directory }) => join(directory, name))
  const traces = async () => ({
    processes: await processesWith(name),
    cgroups: cgroups.filter(existsSync),
    files: (await readdir(TMPDIR)).filter((each) => each.startsWith('ebbtide-')),
    machine: await machine(),
  })
  return { ...user, cgroups, traces, nothing: { processes: [], cgroups: [], files: [], machine: before } }
}

async function startUserWithPod(env = {}) {
  const user = await startUser(env)
  await waitFor('its Pod', () => user.seen.stdout || user.child.exitCode !== null, '5m')
  expect(user.child.exitCode, user.seen.stderr).toBeNull()
  expect(await user.traces()).toMatchObject({
    processes: expect.arrayContaining(['/pause -P', expect.stringContaining('containerd-shim')]),
    cgroups: user.cgroups,
    machine: user.nothing.machine,
  })
  return user
}

onNode('a real node leaves no process, mount, cgroup or file', () => {
  test('when it is stopped', async () => {
    const user = await startUserWithPod()
    user.child.stdin.end('stop')
    expect(await user.done).toMatchObject({ code: 0 })
    expect(await user.traces()).toEqual(user.nothing)
  })

  test('when its user throws', async () => {
    const user = await startUserWithPod()
    user.child.stdin.end('throw')
    expect(await user.done).toMatchObject({ code: 1, stderr: expect.stringContaining('the test failed') })
    await expect.poll(user.traces).toEqual(user.nothing)
  })

  test('when its user is killed during a build, and while its containers are frozen', async () => {
    const user = await startUserWithPod({ BUILD: await contextWith('ARG BASE\nFROM $BASE\nRUN sleep 597') })
    await expect.poll(async () => (await user.traces()).processes).toContain('sleep 597')
    const state = join(
      user.cgroups.find((directory) => directory.includes('/freezer')),
      'kubepods/freezer.state',
    )
    await writeFile(state, 'FROZEN')
    await expect.poll(() => readFile(state, 'utf8')).toBe('FROZEN\n')
    user.child.kill('SIGKILL')
    await expect.poll(user.traces).toEqual(user.nothing)
  })

  test('when its user is interrupted while it starts', async () => {
    const user = await startUser()
    await expect.poll(async () => (await user.traces()).processes.join()).toContain('kube-apiserver')
    user.child.kill('SIGINT')
    await expect.poll(user.traces).toEqual(user.nothing)
  })

  test('when one of its programs cannot start, and it says which', async () => {
    const broken = await temporaryDirectory()
    await writeFile(join(broken, 'containerd'), '#!/bin/sh\necho no space left\nexit 3\n', { mode: 0o755 })
    const user = await startUser({ PATH: `${broken}:${process.env.PATH}` })
    expect(await user.done).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('containerd ended (3) while starting:\nno space left'),
    })
    expect(await user.traces()).toEqual(user.nothing)
  })
})

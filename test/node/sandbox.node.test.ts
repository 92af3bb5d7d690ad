import { readlink } from 'node:fs/promises'
import { dirname } from 'node:path'
import { functionSet, podExec, podLogs, singleton } from 'ebbtide'
import { Namespace, Pod, Service } from 'ebbtide/kinds'
import { type SandboxWithNode, startSandbox, waitFor } from 'ebbtide/testing'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { Builder } from '../../runtime/sandbox/node/builder.ts'
import { Workspace } from '../../runtime/sandbox/workspace.ts'
import widgets from '../fixtures/sets/widgets.ts'
import { Widget } from '../runtime/widget.ts'
import { temporaryDirectory } from '../support/cli.ts'
import { serve } from '../support/http.ts'
import { contextWith, kubectl, onNode, RESTRICTED, readyPod, run, securityContext } from './support.ts'

const namespace = 'shop'
const SERVER = `require('http').createServer((_, response) => response.end(process.env.GREETING)).listen(8080, () => console.log('up'))`
const DOCKERFILE = `ARG BASE
FROM \${BASE}
ARG GREETING
ENV GREETING=\${GREETING}
CMD ${JSON.stringify(['node', '-e', SERVER])}
`
const GREETING = `it's "$HOME"; hello`

onNode('a real node', () => {
  let sandbox: SandboxWithNode
  let image = ''
  const web = { namespace, name: 'web' }
  const inWeb = (...command) => kubectl(sandbox, ['exec', '-n', namespace, 'web', '--', ...command])
  const start = (name, container) =>
    sandbox.kube.create(Pod, {
      metadata: { namespace, name, labels: { app: name } },
      spec: { restartPolicy: 'Never', containers: [{ name, image, securityContext, ...container }] },
    })

  beforeAll(async () => {
    sandbox = await startSandbox({ node: true })
    image = await sandbox.node.build(dirname(await sandbox.write('Dockerfile', DOCKERFILE)), { GREETING })
    await sandbox.kube.create(Namespace, { metadata: { name: namespace, labels: RESTRICTED } })
    await sandbox.kube.create(Service, {
      metadata: web,
      spec: { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 8080 }] },
    })
    const readinessProbe = { httpGet: { port: 8080 }, periodSeconds: 1 }
    await waitFor('the default ServiceAccount', () => start('web', { readinessProbe }))
    await readyPod(sandbox, web)
  })
  afterAll(() => sandbox?.stop())

  test('runs a built image, and serves its log', async () => {
    expect(await kubectl(sandbox, ['logs', '-n', namespace, 'web'])).toBe('up\n')
    expect(await inWeb('node', '--version')).toMatch(/^v24\./)
  })

  test('a Service answers by its name, to a Pod and through a forwarded port', async () => {
    await expect.poll(() => inWeb('wget', '-qO-', 'http://web.shop')).toBe(GREETING)
    const port = await sandbox.node.forward('web.shop.svc.cluster.local', 80)
    expect(await (await fetch(`http://127.0.0.1:${port}`)).text()).toBe(GREETING)
  })

  test('a forwarded port whose name does not exist drops the connection', async () => {
    const port = await sandbox.node.forward('nothing.shop.svc.cluster.local', 80)
    await expect(fetch(`http://127.0.0.1:${port}`)).rejects.toThrow('fetch failed')
  })

  test("a Pod reaches a test's server once its port is exposed", async () => {
    const { port } = new URL(await serve((_, response) => response.end('from the test')))
    await expect(inWeb('wget', '-qO-', `http://10.88.0.1:${port}`)).rejects.toThrow('Connection refused')
    expect(await inWeb('wget', '-qO-', `http://${await sandbox.node.expose(Number(port))}`)).toBe('from the test')
  })

  test("a Pod's token is known to the API server, and has no permission", async () => {
    const account = '/var/run/secrets/kubernetes.io/serviceaccount'
    const ask = `
      const headers = { authorization: 'Bearer ' + fs.readFileSync('${account}/token') }
      fetch('https://kubernetes.default.svc/api/v1/secrets', { headers }).then((answer) => answer.text()).then(console.log)`
    expect(JSON.parse(await inWeb('env', `NODE_EXTRA_CA_CERTS=${account}/ca.crt`, 'node', '-e', ask))).toMatchObject({
      code: 403,
      message: expect.stringContaining('system:serviceaccount:shop:default'),
    })
  })

  test('a container is killed at its memory limit', async () => {
    const command = ['node', '-e', 'Buffer.alloc(256 * 2 ** 20, 1)']
    await start('greedy', { command, resources: { limits: { memory: '64Mi' } } })
    const state = async () =>
      (await sandbox.kube.get(Pod, { namespace, name: 'greedy' })).status.containerStatuses[0].state
    await expect.poll(state).toMatchObject({ terminated: { exitCode: 137 } })
  })

  test("has a network of its own with no route out, and cannot write the machine's files or its kernel's settings", async () => {
    const [kubelet] = (await run('pgrep', ['-f', `^[^ ]*/kubelet --kubeconfig=${sandbox.kubeconfig}`])).split('\n')
    for (const name of ['net', 'mnt', 'pid', 'uts', 'ipc', 'cgroup'])
      expect(await readlink(`/proc/${kubelet}/ns/${name}`)).not.toBe(await readlink(`/proc/self/ns/${name}`))
    const inside = (...command) => run('nsenter', ['--target', kubelet, '--all', ...command])
    const routes = JSON.parse(await inside('ip', '-json', 'route'))
    expect(routes.map(({ dst, dev }) => `${dst} ${dev}`)).toEqual(['10.88.0.0/24 cni0', '10.96.0.0/16 cni0'])
    const links = JSON.parse(await inside('ip', '-json', 'link', 'show', 'up'))
    expect(links.filter(({ master }) => master !== 'cni0').map(({ ifname }) => ifname)).toEqual(['lo', 'cni0'])
    for (const path of ['/etc', '/proc/sys/vm'])
      expect(await inside('findmnt', '-no', 'OPTIONS', '--target', path)).toMatch(/^ro,/)
  })

  test("a set that runs in the test's process gets its admission reviews", async () => {
    const operator = await sandbox.run(widgets)
    const create = (size) => sandbox.kube.create(Widget, { metadata: { namespace, name: 'a' }, spec: { size } })
    await expect(create(101)).rejects.toThrow('too large')
    await create(1)
    await operator.settled()
    await operator.stop()
  })

  test("a function runs a command in a container, and reads the container's log", async () => {
    const seen = []
    const inspect = singleton({
      pods: [podExec, podLogs],
      async run(c) {
        seen.push(await c.logs(web), await c.exec(web, ['sh', '-c', 'cat; echo oh >&2; exit 3'], { stdin: 'hello' }))
      },
    })
    const operator = await sandbox.run(functionSet('inspector', { inspect }))
    await operator.settled()
    await operator.stop()
    expect(seen).toMatchObject([{ text: 'up\n' }, { exitCode: 3, stdout: 'hello', stderr: 'oh\n' }])
  })

  test('runs an image from an archive', async () => {
    const workspace = await Workspace.create()
    onTestFinished(() => workspace.close())
    const builder = new Builder(workspace, process.env.PATH)
    const context = await contextWith('FROM scratch\nCOPY pause /\nENTRYPOINT ["/pause", "-P"]\n')
    await run('sh', ['-c', 'cp "$(command -v catatonit)" pause'], { cwd: context })
    await builder.build('example.test/own:1', context)
    await sandbox.node.load(await builder.save('example.test/own:1'))
    await start('own', { image: 'example.test/own:1' })
    expect((await readyPod(sandbox, { namespace, name: 'own' })).status.phase).toBe('Running')
  })

  test('bad input gets an error that names the cause', async () => {
    const { node } = sandbox
    const empty = await temporaryDirectory()
    await expect(node.build(empty)).rejects.toThrow(`there is no Dockerfile in ${empty}`)
    await expect(node.build(await contextWith('ARG BASE\nFROM $BASE\nRUN cat /absent'))).rejects.toThrow(
      "can't open '/absent'",
    )
    await expect(node.build(await contextWith('FROM dev.local/other:1'))).rejects.toThrow(
      'dev.local/other:1: image not known',
    )
    await expect(node.load(`${empty}/image.tar`)).rejects.toThrow(`${empty}/image.tar: no such file`)
    await expect(node.forward('web', 0)).rejects.toThrow('a port is a whole number')
    await expect(node.expose('80')).rejects.toThrow('a port is a whole number')
  })
})

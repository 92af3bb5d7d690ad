import { ConfigMap } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { freePort } from '../../runtime/sandbox/waiting.ts'
import chores from '../fixtures/sets/chores.ts'
import { BIN, ebbtide, startProgram } from '../support/cli.ts'
import { scrape, serve } from '../support/http.ts'
import { gate, useSandbox } from '../support/sandbox.ts'
import { CHORES, script } from './chores.ts'

const sandbox = useSandbox({ controllers: false })
const NIGHTLY = `${CHORES}/nightly`
const start = (...args) => startProgram(process.execPath, [BIN, ...args], { env: {} })

async function running(options = {}) {
  const { steps, runs, settings } = await script()
  const operator = await sandbox.operate(chores, { ...options, settings: { ...settings, ...options.settings } })
  await operator.settled()
  const { namespace, urls } = operator
  return {
    ...{ ...operator, steps, runs },
    ask: (command, name, ...flags) => ebbtide([command, `${CHORES}/${name}`, ...flags, `--url=${urls.events}`]),
    admin: (command, ...flags) => ebbtide([command, NIGHTLY, ...flags], { KUBECONFIG: sandbox.kubeconfig }),
    place: `--namespace=${namespace}`,
  }
}

describe('invoke --wait', () => {
  test.each([
    ['the real clock', () => ({})],
    ['a fixed clock', () => ({ clock: fixedClock() })],
  ])('gives the outcome of the run that covers its event, on %s', async (_, options) => {
    const { ask, steps, runs, trigger, explain } = await running(options())
    expect(await ask('invoke', 'nightly', '--tick', '--wait')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^nightly: done\n {2}ran {4}at 20/),
    })

    // The run that is under way succeeds, and is not the one to report.
    const [first, second] = [gate(), gate()]
    steps.push(first.opened, second.opened, ...Array(30).fill('fail'))
    trigger('nightly')
    await expect.poll(() => runs.length).toBe(2)
    const waiting = ask('invoke', 'nightly', '--wait', '--json')
    await expect.poll(() => explain('nightly').nextRun?.cause).toContain('/ebbtide/chores/invoke')
    first.open()
    await expect.poll(() => runs.length).toBe(3)
    expect(await ask('invoke', 'nightly', '--tick', '--wait')).toMatchObject({
      code: 0,
      stdout: 'nightly: skipped: running\n',
    })
    second.open('fail')
    const { code, stdout } = await waiting
    expect([code, JSON.parse(stdout)]).toMatchObject([1, { outcome: 'error', error: 'it was asked to fail' }])
  })

  test('waits out a conflict, and says when there is no object', async () => {
    const { ask, steps, runs, namespace, at, settled } = await running({
      settings: { RATE_LIMITER_BASE_DELAY: '500ms' },
    })
    await sandbox.kube.create(ConfigMap, { metadata: { ...at('a'), labels: { chore: 'yes' } } })
    await settled()
    const before = runs.length
    steps.push('conflict', 'conflict')
    const { code, stdout } = await ask('invoke', 'note', `${namespace}/a`, '--wait')
    expect([code, stdout.split('\n')[0], runs.length - before]).toEqual([0, `note ${namespace}/a: done`, 3])
    expect(await ask('invoke', 'note', `${namespace}/absent`, '--wait')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('the object does not exist'),
    })
  })

  test('runs a key that has no object once', async () => {
    const { ask, namespace, settled, ...operator } = await running()
    await ask('invoke', 'note', `${namespace}/absent`, '--wait')
    await settled()
    const counts = await scrape(operator, 'ebbtide_runs_total')
    expect(counts.filter((each) => each.function === 'note').reduce((sum, { value }) => sum + value, 0)).toBe(1)
  })

  test('sends its event again to each new leader that does not know the key', async () => {
    const terms = ['a', 'b', 'b', 'c', 'c', 'c']
    const methods = []
    const unknown = { function: 'note', key: 'a/b', state: 'unknown', missingKinds: [], failures: 0, slowed: false }
    const url = await serve(({ method }, response) => {
      methods.push(method)
      const headers = { 'ebbtide-term': terms.shift(), 'ebbtide-accepted-at': new Date().toISOString() }
      response.writeHead(method === 'POST' ? 202 : 200, headers)
      response.end(method === 'POST' ? '' : JSON.stringify({ ...unknown, reads: [], writes: [] }))
    })
    const { code } = await ebbtide(['invoke', `${CHORES}/note`, 'a/b', `--url=${url}`, '--wait'])
    expect([code, methods.join()]).toEqual([0, 'POST,GET,POST,GET,POST,GET'])
  })

  test('gives up at --wait-timeout, and a repeat of its --tick-id follows the same run', async () => {
    const { ask, steps, runs } = await running()
    const held = gate()
    steps.push(held.opened)
    const tick = (...flags) => ask('invoke', 'nightly', '--tick', '--tick-id=job-1', '--wait', ...flags)
    expect(await tick('--wait-timeout=2s')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('did not finish within 2s'),
    })
    held.open()
    expect([await tick(), await tick(), runs.length]).toMatchObject([
      ...Array(2).fill({ code: 0, stdout: expect.stringContaining('nightly: done') }),
      1,
    ])
  })

  test('sends one event until it is taken, and does not repeat one that is refused', async () => {
    const seen = []
    const statuses = [0, 503, 429, 202, 401, 202]
    const url = await serve(({ headers, socket }, response) => {
      seen.push(`${headers['ce-type']} ${headers['ce-id']}`)
      const status = statuses.shift()
      if (status) response.writeHead(status).end()
      else socket.destroy()
    })
    const invoke = (flag) => ebbtide(['invoke', NIGHTLY, `--url=${url}`, flag])
    expect(await invoke('--tick')).toMatchObject({ code: 0, stdout: 'nightly: accepted\n' })
    expect(seen).toEqual(Array(4).fill(expect.stringMatching(/^dev\.ebbtide\.tick\.v1 /)))
    expect(new Set(seen).size).toBe(1)
    expect(await invoke('--tick')).toMatchObject({ code: 1, stderr: expect.stringContaining('answered 401') })
    expect(await invoke('--wait')).toMatchObject({ code: 1, stderr: expect.stringContaining('--wait needs a bridge') })
  })

  test("follows a CronJob's tick from before the bridge is up, and through its crash", async () => {
    const { steps, runs, settings } = await script()
    const namespace = await sandbox.namespace()
    const env = await sandbox.install(chores, {
      settings: { POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace, ...settings },
    })
    const functions = await sandbox.start(['serve', CHORES], env.functions)
    const address = `127.0.0.1:${await freePort()}`
    const bridge = () =>
      sandbox.start(['bridge', CHORES], {
        ...env.bridge,
        K_SINK: functions.urls.functions,
        EVENTS_BIND_ADDRESS: address,
        RUN_SCHEDULES: 'false',
      })
    steps.push(gate().opened)
    const job = start('invoke', NIGHTLY, `--url=http://${address}`, '--tick', '--wait')
    await expect.poll(() => job.seen.stderr).toContain('trying again')
    const first = await bridge()
    const record = () => sandbox.kube.get(ConfigMap, { namespace, name: 'chores.schedule.nightly' })
    await expect
      .poll(async () => [runs.length, (await record())?.data['record.json'].includes('pending')])
      .toEqual([1, true])
    await first.stop('SIGKILL')
    await bridge()
    expect([await job.done, runs.length]).toMatchObject([
      { code: 0, stdout: expect.stringContaining('nightly: done') },
      2,
    ])

    const direct = ['invoke', NIGHTLY, `--url=${functions.urls.functions}`, `--token-file=${env.bridge.TOKEN_FILE}`]
    expect(await ebbtide([...direct, '--tick', '--wait'])).toMatchObject({ code: 0, stdout: 'nightly: done\n' })
  })
})

describe('suspend and resume', () => {
  test('pause a schedule, which explain shows, and drop a run that is waited for', async () => {
    const { ask, admin, place, steps, runs, trigger, explain, namespace } = await running()
    const held = gate()
    steps.push(held.opened)
    trigger('nightly')
    const waiting = ask('invoke', 'nightly', '--wait')
    await expect.poll(() => explain('nightly').nextRun?.cause).toContain('/ebbtide/chores/invoke')
    expect(await admin('suspend', place)).toMatchObject({ code: 0, stdout: `nightly: suspended in ${namespace}\n` })
    await expect.poll(() => explain('nightly').paused).toBe('suspended')
    held.open()
    expect(await waiting).toMatchObject({ code: 1, stdout: 'nightly: dropped: suspended\n' })
    expect(await ask('invoke', 'nightly', '--tick', '--wait')).toMatchObject({
      code: 0,
      stdout: 'nightly: skipped: suspended\n',
    })
    const { stdout } = await ask('explain', 'nightly')
    expect(stdout).toMatch(/Paused +suspended.*Succeeded +20/s)
    expect([stdout.includes('Next run'), runs.length]).toEqual([false, 1])

    expect(JSON.parse((await admin('resume', place, '--json')).stdout)).toMatchObject({ namespace, suspended: false })
    await expect.poll(() => explain('nightly').paused).toBeUndefined()
    steps.push('idle')
    expect((await ask('invoke', 'nightly', '--tick', '--wait')).stdout).toContain('nightly: done')
    expect((await ask('invoke', 'nightly', '--tick')).stdout).toBe('nightly: skipped: idle\n')
    expect((await ask('explain', 'nightly')).stdout).toMatch(/Paused +idle/)
  })

  test('find the installation, and work before its bridge has ever run', async () => {
    const namespace = await sandbox.namespace()
    const settings = { POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace, CONTROLLER_INSTANCE: 'early' }
    const env = await sandbox.install(chores, { settings })
    const command = (name, flags = [], KUBECONFIG = sandbox.kubeconfig) =>
      ebbtide([name, NIGHTLY, '--controller-instance=early', ...flags], { KUBECONFIG })
    expect(
      await Promise.all([
        command('suspend', ['--controller-instance=other']),
        command('resume', ['--namespace=default']),
        command('suspend', [], env.functions.KUBECONFIG),
        command('suspend', ['--namespace=default'], env.functions.KUBECONFIG),
      ]),
    ).toMatchObject([
      { code: 1, stderr: expect.stringContaining('no installation of chores-other was found in the cluster') },
      { code: 1, stderr: expect.stringContaining('no installation of chores-early was found in the namespace') },
      { code: 2, stderr: expect.stringContaining('give --namespace, or get list on serviceaccounts') },
      { code: 1, stderr: expect.stringContaining('you need patch on configmaps') },
    ])
    expect((await command('suspend')).stdout).toBe(`nightly: suspended in ${namespace}\n`)
    const { explain } = await running({ namespace, settings })
    expect(explain('nightly').paused).toBe('suspended')
    await command('resume')
    await expect.poll(() => explain('nightly').paused).toBeUndefined()
  })
})

test('wrong usage is named before anything connects', async () => {
  const url = '--url=http://127.0.0.1:1'
  const cases = [
    [
      ['suspend', `${CHORES}/note`],
      'note is not a schedule, and only a schedule can be suspended: choose one of nightly',
    ],
    [['resume', `${CHORES}/nonesuch`], 'chores has no function "nonesuch"'],
    [['suspend', NIGHTLY, 'a/b'], 'too many arguments'],
    [['invoke', `${CHORES}/note`, 'a/b', url, '--tick'], 'only a schedule takes --tick'],
    [['invoke', NIGHTLY, url, '--wait', '--wait-timeout=soon'], '--wait-timeout is "soon"'],
    [['invoke', NIGHTLY, url, '--wait-timeout=1m'], 'needs --wait'],
    [['invoke', NIGHTLY, url, '--tick-id=1'], 'needs --tick'],
    [['invoke', NIGHTLY, '--wait'], 'give --url or --deployed'],
    [['invoke', NIGHTLY, '--deployed', '--dry-run'], '--deployed sends a real event'],
    [['invoke', NIGHTLY, '--deployed', url], 'cannot go with --url'],
    [['explain', NIGHTLY, '--deployed', url], 'cannot go with --url'],
  ]
  expect(await Promise.all(cases.map(([args]) => ebbtide(args)))).toEqual(
    cases.map(([, cause]) => ({ code: 2, stdout: '', stderr: expect.stringContaining(cause) })),
  )
})

import { Command } from 'commander'
import { expect, test } from 'vitest'
import { modelMesh } from '../../../../functions/modelmesh/index.ts'
import { meshSettings } from '../../../../functions/modelmesh/settings.ts'
import { SettingValues } from '../../../../runtime/api/setting-values.ts'
import { SettingFlags } from '../../../../runtime/cli/flags.ts'
import { selectFunctions } from '../../../../runtime/host/selection.ts'
import { electionSettings } from '../../../../runtime/host/settings/election.ts'
import { listenerSettings } from '../../../../runtime/host/settings/listeners.ts'

function parsed(...args) {
  const command = new Command().exitOverride().configureOutput({ writeErr() {} })
  const groups = [electionSettings, listenerSettings, meshSettings]
  const flags = new SettingFlags(command, modelMesh({ env: {} }), { All: groups })
  command.parse(flags.normalize(args), { from: 'user' })
  return Object.assign({}, ...groups.map((group) => flags.values({}).of(group)))
}

test("has upstream's defaults", () => {
  expect(parsed()).toMatchObject({
    ...{ metrics: { port: 8080 }, health: { port: 8081 }, webhook: { port: 9443 } },
    ...{ enabled: false, leaseName: 'modelmesh-controller-leader-lock' },
    ...{ leaseDurationMs: 15_000, renewDeadlineMs: 10_000, retryPeriodMs: 2000 },
  })
})

test("takes upstream's flags, with one dash or two, and its times with a unit or without", () => {
  expect(
    parsed(
      ...['-enable-leader-election', '--metrics-addr', '127.0.0.1:9', '--health-probe-bind-address=:10'],
      ...['--leader-elect-type=life', '--leader-elect-lease-duration-sec=1m'],
      ...['-leader-elect-lease-renew-deadline-sec', '40', '--leader-elect-retry-period-sec=5'],
    ),
  ).toMatchObject({
    ...{ enabled: true, plainMetrics: '127.0.0.1:9', health: { port: 10 } },
    ...{ leaseDurationMs: 60_000, renewDeadlineMs: 40_000, retryPeriodMs: 5000 },
  })
})

test.each([
  [['--leader-elect-retry-period-sec=soon'], '"soon" from --leader-elect-retry-period-sec'],
  [['--leader-elect-type=king'], 'expected lease or life'],
  [['--leader-elect=false', '--enable-leader-election'], 'cannot be used with'],
])('refuses %s, by the name that was typed', (args, cause) => {
  expect(() => parsed(...args)).toThrow(cause)
})

test('no command takes a namespace scope that its other settings would not give', () => {
  const select = (env, flags) => () => {
    const set = modelMesh({ env })
    return selectFunctions(set, new SettingValues({ env, flags, defaults: set.defaults }))
  }
  const [scoped, placed] = [{ NAMESPACE_SCOPE: 'true' }, { POD_NAMESPACE: 'mesh' }]
  expect(select(scoped, placed)).toThrow('but the set is in mesh: name the one to serve in NAMESPACE')
  expect(select({}, { ...scoped, ...placed })).toThrow('give --watch-namespace')
  expect(select({ ...scoped, NAMESPACE: 'mesh' }, placed)).not.toThrow()
  expect(select({ ...scoped, ...placed }, {})).not.toThrow()
  expect(select(scoped, { ...placed, WATCH_NAMESPACE: 'mesh' })).not.toThrow()
})

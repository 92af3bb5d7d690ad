import { functionSet, reconciler, schedule, settings, singleton, text, validator } from 'ebbtide'
import { ConfigMap, Pod, Secret, Service } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { describeSet } from '../../runtime/api/describe.ts'
import { SettingValues } from '../../runtime/api/setting-values.ts'
import { selectFunctions } from '../../runtime/host/selection.ts'
import { rbacOf } from '../../runtime/manifests/rbac.ts'
import { webhooksOf } from '../../runtime/manifests/webhooks.ts'

const nothing = () => {}
const set = functionSet(
  'parts',
  {
    pods: reconciler(Pod, { reconcile: nothing }),
    sweep: schedule('1h', { reads: [Secret], run: nothing }),
    check: validator(Service, { validate: nothing }),
  },
  {
    defaults: { LEADER_ELECTION_ID: 'usual' },
    selection: {
      settings: settings({ light: { name: 'LIGHT', schema: text.boolean, default: 'false' } }),
      choose({ light }, { leaderLease }) {
        if (light && leaderLease === 'usual') throw new Error('a light instance needs a Lease of its own')
        return light ? { sweep: undefined, pods: singleton({ reads: [ConfigMap], run: nothing }) } : {}
      },
    },
  },
)
const valuesOf = (env) => new SettingValues({ env, defaults: set.defaults })
const select = (env) => selectFunctions(set, valuesOf(env))
const placement = { installation: 'parts', namespace: 'parts', watchNamespace: undefined }
const rightsOf = (selected) => JSON.stringify(rbacOf(selected, placement, {}))

test.each([
  [undefined, ['pods', 'sweep', 'check']],
  ['sweep, pods', ['pods', 'sweep']],
  ['-sweep', ['pods', 'check']],
  ['*,-pods,-check', ['sweep']],
])('--functions %s selects %j', (list, names) => {
  expect([...select({ FUNCTIONS: list }).functions.keys()]).toEqual(names)
})

test('a function that is left out has no watch, timer, hook or right', () => {
  const selected = select({ FUNCTIONS: 'pods' })
  expect(describeSet(selected, valuesOf({}))).toMatchObject({ functions: [{ name: 'pods' }], admission: [] })
  expect(webhooksOf(selected, placement)).toEqual([])
  expect(rightsOf(select({}))).toContain('"secrets"')
  expect(rightsOf(selected)).not.toContain('"secrets"')
})

test("a set's own settings can leave a function out, or put another in its place", () => {
  const selected = select({ LIGHT: 'true' })
  expect([...selected.functions].map(([name, { form }]) => `${name} ${form}`)).toEqual([
    'pods single',
    'check validator',
  ])
  expect(rightsOf(selected)).not.toContain('"pods"')
})

test.each([
  [{ FUNCTIONS: 'pod' }, '--functions names "pod", but parts has only pods, sweep, check'],
  [{ FUNCTIONS: 'sweep', LIGHT: 'true' }, 'no function'],
  [{ LIGHT: 'true', LEADER_ELECT: 'true' }, 'a Lease of its own'],
])('%j is refused', (env, message) => {
  expect(() => select(env)).toThrow(message)
})

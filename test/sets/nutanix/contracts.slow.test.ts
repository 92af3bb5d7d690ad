import { afterAll, beforeAll, describe } from 'vitest'
import set from '../../../functions/nutanix/index.ts'
import { crdsOf } from '../../../runtime/manifests/crd.ts'
import { useSandbox } from '../../support/sandbox.ts'
import { takeoverTests, v1beta2Tests } from './contracts.ts'
import { capxCrds, v1beta1Crds } from './crds.ts'
import { domainCrashTests } from './domain-crashes.ts'
import { domainTests } from './domains.ts'
import { worldOf } from './world.ts'

const sandbox = useSandbox({ controllers: false })
const world = worldOf(sandbox)
afterAll(() => world.close())

describe("with CAPX's CRDs", () => {
  beforeAll(() => world.install(capxCrds ?? v1beta1Crds(), 'v1beta2'))
  const asMap = (...names) => Object.fromEntries(names.map((name) => [name, { controlPlane: true }]))
  describe('a failure domain', () => domainTests(sandbox, world, asMap))
  describe('a takeover', () => takeoverTests(sandbox))
})

describe('under the v1beta2 contract', () => {
  beforeAll(async () => {
    await world.close()
    await world.install(crdsOf(set), 'v1beta2')
  })
  const asList = (...names) => names.map((name) => ({ name, controlPlane: true }))
  describe('a failure domain', () => domainTests(sandbox, world, asList))
  describe('crashes and overlaps', () => domainCrashTests(world))
  describe('the set', () => v1beta2Tests(sandbox, world))
})

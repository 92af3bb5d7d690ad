import { afterAll, beforeAll, describe } from 'vitest'
import { useSandbox } from '../../support/sandbox.ts'
import { admissionTests } from './admission.ts'
import { caseTests } from './cases.ts'
import { crdTests } from './crd.ts'
import { lifecycleTests } from './lifecycle.ts'
import { operatorTests, recoveryTests } from './operator.ts'
import { passTests } from './passes.ts'
import { twoWeeksTest } from './two-weeks.ts'
import { worldOf } from './world.ts'

const sandbox = useSandbox({ controllers: false })
const world = worldOf(sandbox)

describe('in a cluster that lacks something', () => recoveryTests(sandbox, world))

describe('in a complete cluster', () => {
  beforeAll(() => Promise.all([world.install(), world.defineVpa()]))
  afterAll(() => world.close())

  describe('the worked examples', () => caseTests(sandbox, world))
  describe('the CRD', () => crdTests(sandbox, world))
  describe('a pass', () => passTests(sandbox, world))
  describe('the HPA and the VPA', () => lifecycleTests(sandbox, world))
  describe('admission', () => admissionTests(sandbox, world))
  describe('behind a bridge', () => operatorTests(sandbox, world))
  describe('end to end', () => twoWeeksTest(sandbox, world))
})

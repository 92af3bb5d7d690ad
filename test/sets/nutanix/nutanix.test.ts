import { afterAll, beforeAll, describe } from 'vitest'
import { useSandbox } from '../../support/sandbox.ts'
import { buildingTests } from './building.ts'
import { clusterTests } from './clusters.ts'
import { crashTests } from './crashes.ts'
import { faultTests } from './faults.ts'
import { machineTests } from './machines.ts'
import { operatorTests } from './operator.ts'
import { worldOf } from './world.ts'

const sandbox = useSandbox({ controllers: false })
const world = worldOf(sandbox)
beforeAll(() => world.install())
afterAll(() => world.close())

describe('a cluster', () => clusterTests(sandbox, world))
describe('a machine', () => machineTests(world))
describe('building a VM', () => buildingTests(world))
describe("Prism's faults", () => faultTests(sandbox, world))
describe('the installed set', () => operatorTests(sandbox, world))
describe('crashes and overlaps', () => crashTests(world))

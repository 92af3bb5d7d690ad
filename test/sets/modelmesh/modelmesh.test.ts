import { beforeAll, describe } from 'vitest'
import { applyManifests } from '../../../runtime/sandbox/install.ts'
import { useSandbox } from '../../support/sandbox.ts'
import { bundleTests } from './bundle.ts'
import { clusterScopeTests } from './cluster-scope.ts'
import { startEtcd } from './etcd.ts'
import { crd } from './harness.ts'
import { predictorTests } from './predictors.ts'
import { runtimeTests } from './runtimes.ts'
import { serviceTests } from './service.ts'
import { takeoverTests } from './takeover.ts'
import { waitingTests } from './waiting.ts'

const sandbox = useSandbox()

beforeAll(async () => {
  sandbox.etcd = await startEtcd(sandbox.plane.workspace)
  // The first test restarts the controller manager for its own kinds, and once is enough.
  const plane = { kube: sandbox.kube, restartControllers() {} }
  await applyManifests(plane, [crd('predictors'), crd('servingruntimes')])
})

// First, as it installs the optional kinds while the set runs.
describe('cluster scope', () => clusterScopeTests(sandbox))
describe('the Service and the config', () => serviceTests(sandbox))
describe('runtimes', () => runtimeTests(sandbox))
describe('predictors', () => predictorTests(sandbox))
describe('waiting', () => waitingTests(sandbox))
describe('taking over', () => takeoverTests(sandbox))
describe('the bundle', () => bundleTests(sandbox))

import { describe } from 'vitest'
import { applicationTests } from './applications.ts'
import { useCluster } from './cluster.ts'
import { gatewayTests } from './gateways.ts'
import { quotaTests } from './quotas.ts'
import { secretTests } from './secrets.ts'
import { takeoverTests } from './takeover.ts'
import { workloadTests } from './workloads.ts'

const cluster = useCluster()

describe('workloads', () => workloadTests(cluster))
describe('applications', () => applicationTests(cluster))
describe('gateways', () => gatewayTests(cluster))
describe('quotas', () => quotaTests(cluster))
describe('secrets', () => secretTests(cluster))
describe('taking over', () => takeoverTests(cluster))

import { functionSet } from 'ebbtide'
import { announce } from './announce.ts'
import { tortoise } from './tortoise/index.ts'
import { mutateHpa, validateHpa } from './webhooks/hpa.ts'
import { mutatePod } from './webhooks/pod.ts'
import { mutateTortoise, validateTortoise } from './webhooks/tortoise.ts'

export default functionSet(
  'tortoise',
  {
    tortoise,
    announce,
    'mutate-tortoise': mutateTortoise,
    'validate-tortoise': validateTortoise,
    'mutate-hpa': mutateHpa,
    'validate-hpa': validateHpa,
    'mutate-pod': mutatePod,
  },
  {
    // The defaults of Mercari's controller. With its Lease, the two never lead at once while one replaces the other.
    defaults: {
      LEADER_ELECTION_ID: '76c4d78a.mercari.com',
      LOG_LEVEL: 'debug',
      METRICS_BIND_ADDRESS: ':8080',
      METRICS_SECURE: 'false',
    },
  },
)

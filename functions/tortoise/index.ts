import { functionSet } from 'ebbtide'
import { mutateHpa, validateHpa } from './admission/hpa.ts'
import { mutatePod } from './admission/pod.ts'
import { mutateTortoise, validateTortoise } from './admission/tortoise.ts'
import { announce } from './announce.ts'
import { tortoise } from './reconcile/reconciler.ts'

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

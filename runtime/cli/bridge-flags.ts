import { settings } from '../api/settings.ts'
import { electionSettings } from '../host/settings/election.ts'

/** Where `ebbtide dev` listens. */
export const LOCAL_BRIDGE = 'http://127.0.0.1:8082'

export const DEPLOYED_OPTION = ['--deployed', "reach the bridge in the kubeconfig's cluster, by port-forward"] as const

/** The one setting of the election that `--deployed` needs, since the Lease names the leading Pod. */
export const leaderLeaseSettings = settings({
  leaseName: electionSettings.fields.leaseName,
})

import { onTestFinished } from 'vitest'
import { KubeClient } from '../../runtime/kube/client.ts'
import { findCluster } from '../../runtime/kube/cluster.ts'
import { connect } from '../../runtime/kube/transport.ts'
import { systemClock as clock } from '../../runtime/util/clock.ts'

/** A client of the cluster that a kubeconfig names, until the end of the test. */
export async function clientOf(kubeconfig) {
  const connection = connect(await findCluster({ kubeconfig, env: {}, clock }), {
    clock,
    timeoutMs: 30_000,
    userAgent: 'test',
  })
  onTestFinished(connection.close)
  return new KubeClient(connection.send, 'test')
}

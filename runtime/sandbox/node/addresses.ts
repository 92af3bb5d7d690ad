/* The node shares no network with the machine or with another node, so these are the same for all. */

export const NODE_NAME = 'node1'
/** Also the Pods' gateway and name server. */
export const NODE_ADDRESS = '10.88.0.1'
export const POD_RANGE = '10.88.0.0/24'
/** The first address of the Services' range, which the `kubernetes` Service gets. */
export const API_SERVICE_ADDRESS = '10.96.0.1'
export const BRIDGE = 'cni0'
export const CLUSTER_DOMAIN = 'cluster.local'

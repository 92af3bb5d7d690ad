/** The settings that the GPU admission webhooks share. */
export const SCOPE = {
  operations: ['CREATE'],
  namespaceSelector: {
    matchExpressions: [
      { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['kube-system', 'default'] },
      { key: 'cozystack.io/system', operator: 'NotIn', values: ['true'] },
    ],
  },
} as const

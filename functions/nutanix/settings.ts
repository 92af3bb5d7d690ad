import { positiveDuration, type SettingsOf, settings, text } from 'ebbtide'

export const nutanixSettings = settings(
  {
    requestTimeoutMs: {
      name: 'PRISM_REQUEST_TIMEOUT',
      schema: positiveDuration,
      default: '20s',
      help: 'limit on one exchange with Prism Central',
    },
    settleMs: {
      name: 'CREATE_SETTLE',
      schema: positiveDuration,
      default: '30s',
      help: 'how long Prism Central may take to show a task that it accepted, or a VM that it made',
    },
    configFile: {
      name: 'PRISM_CONFIG_FILE',
      schema: text.optional,
      default: '/etc/nutanix/config/prismCentral',
      help: 'the endpoint, as JSON, of clusters that have no spec.prismCentral',
    },
    allowsCrossNamespace: {
      name: 'ALLOW_CROSS_NAMESPACE_SECRETS',
      schema: text.boolean,
      default: 'false',
      help: 'let an object name a credentials or bootstrap Secret in another namespace',
    },
    ownNamespace: {
      name: 'POD_NAMESPACE',
      flag: 'namespace',
      schema: text.optional,
      help: 'where the set is installed, and where --prism-config-file looks for its Secret',
    },
  },
  ({ requestTimeoutMs, settleMs }) => {
    if (settleMs < 1.5 * requestTimeoutMs) {
      throw new RangeError('--create-settle must be at least 1.5 times --prism-request-timeout')
    }
  },
)

export type NutanixSettings = SettingsOf<typeof nutanixSettings>

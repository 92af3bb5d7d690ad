import { positiveDuration, type SettingsOf, settings, text } from 'ebbtide'
import { z } from 'zod'

const commaList = text.optional.transform((given = '') => given.split(',').flatMap((item) => item.trim() || []))

/** As `URL.hostname` has it: in lower case, and an IPv6 address in brackets. */
const hostname = z
  .string()
  .regex(
    /^([\w.-]+|\[?[\da-f]*:[\da-f]*:[\da-f:.]*\]?)$/i,
    'expected host names or IP addresses, with no scheme or port',
  )
  .transform((host) => `https://${host.replace(/^\[?(.*:[^\]]*)\]?$/, '[$1]')}`)
  .refine((url) => URL.canParse(url), { error: 'expected host names or IP addresses', abort: true })
  .transform((url) => new URL(url).hostname)

const GATES = ['DefaultToPlaceholderImageName', 'DefaultToPlaceholderImageUUID'] as const
const GATE_FORM = `expected NAME=true or NAME=false with commas between, where NAME is ${GATES.join(' or ')}`

const featureGates = commaList
  .transform((gates) => gates.map((gate) => gate.split('=').map((part) => part.trim())))
  .pipe(z.array(z.tuple([z.enum(GATES, GATE_FORM), z.string(GATE_FORM).pipe(text.boolean)], GATE_FORM)))
  .transform((gates): Partial<Record<(typeof GATES)[number], boolean>> => Object.fromEntries(gates))

export const webhookSettings = settings({
  featureGates: {
    name: 'FEATURE_GATES',
    schema: featureGates,
    // As in the Deployment that CAPX ships.
    default: GATES.map((gate) => `${gate}=true`).join(','),
    help: "which of a template's empty image fields get a placeholder; a gate that is left out is off",
  },
})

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
    redirectHosts: {
      name: 'PRISM_REDIRECT_HOSTS',
      schema: commaList.pipe(z.array(hostname)),
      help: 'other hosts to which Prism Central may redirect a request and its credentials, with commas between',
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

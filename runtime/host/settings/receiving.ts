import { settings } from '../../api/settings.ts'
import { senderList, serviceAccount } from '../../http/callers.ts'
import { text } from '../../util/text-schemas.ts'

export const callerSettings = settings({
  senders: {
    name: 'ALLOW_SENDERS',
    schema: senderList,
    default: '',
    help: 'ServiceAccounts that may send events: NAMESPACE/NAME or FUNCTION=NAMESPACE/NAME, with commas between',
  },
  allowUnauthenticated: {
    name: 'ALLOW_UNAUTHENTICATED',
    schema: text.boolean,
    default: 'false',
    help: 'take events from anyone, beyond loopback too',
  },
})

export const serveSettings = settings({
  port: {
    name: 'PORT',
    schema: text.integer.refine((port) => port >= 0 && port <= 65535, 'expected a port from 0 to 65535'),
    default: '8080',
    help: 'the port of the functions',
  },
  host: {
    name: 'BIND_HOST',
    schema: text.optional,
    help: 'the address of that port; by default every one, or loopback while callers are not checked',
  },
  isPublic: {
    name: 'PUBLIC_ROUTES',
    schema: text.boolean,
    default: 'false',
    help: 'serve nothing but the routes that are declared public',
  },
  bridgeAccount: {
    name: 'BRIDGE_ACCOUNT',
    schema: serviceAccount.optional(),
    help: "the bridge's ServiceAccount, as NAMESPACE/NAME",
  },
})

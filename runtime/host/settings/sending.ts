import { z } from 'zod'
import { settings } from '../../api/settings.ts'
import { text } from '../../util/text-schemas.ts'

export const tokenSettings = settings({
  tokenFile: {
    name: 'TOKEN_FILE',
    schema: text.optional,
    help: "a token for the set's audience, to send with each call",
  },
})

export const sinkSettings = settings({
  sink: { name: 'K_SINK', flag: 'sink', schema: text.httpUrl, help: 'the URL of the functions' },
  admissionSink: {
    name: 'ADMISSION_SINK',
    schema: text.httpUrl.optional(),
    help: 'another URL for the admission functions',
  },
  account: {
    name: 'BRIDGE_ACCOUNT',
    schema: text.optional,
    help: 'the ServiceAccount that the functions expect, as NAMESPACE/NAME; with a token of another, it does not start',
  },
  ca: { name: 'K_CA_CERTS', flag: 'sink-ca', schema: text.optional, help: 'PEM text of the CA of an https sink' },
})

const Overrides = z.object({
  extensions: z.record(z.string().regex(/^[a-z0-9]+$/), z.string()).default({}),
})

function overridesIn(given: string | undefined, c: z.RefinementCtx): Record<string, string> {
  try {
    return Overrides.parse(JSON.parse(given ?? '{}')).extensions
  } catch {
    c.addIssue('expected JSON such as {"extensions":{"cluster":"prod"}}, with names in lower-case letters and digits')
    return {}
  }
}

/** The variables are those that a SinkBinding sets. */
export const eventSinkSettings = settings({
  url: { name: 'K_SINK', flag: 'event-sink', schema: text.httpUrl.optional(), help: 'where emitted events go' },
  overrides: {
    name: 'K_CE_OVERRIDES',
    flag: 'event-overrides',
    schema: text.optional.transform(overridesIn),
    help: 'JSON with the extensions to set on each',
  },
  ca: { name: 'K_CA_CERTS', flag: 'event-sink-ca', schema: text.optional, help: 'PEM text of the CA of an https sink' },
  tokenFile: {
    name: 'EVENT_SINK_TOKEN_FILE',
    schema: text.optional,
    help: "a bearer token for the sink; by default a SinkBinding's, if it has one",
  },
})

export const bridgeAddressSettings = settings({
  url: {
    name: 'BRIDGE_URL',
    schema: text.httpUrl.optional(),
    help: "the bridge's events address, at which routes enqueue their keys",
  },
})

export const sourceSettings = settings({
  bridge: { name: 'K_SINK', flag: 'sink', schema: text.httpUrl, help: "the bridge's events address" },
})

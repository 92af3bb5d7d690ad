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
  ca: { name: 'K_CA_CERTS', flag: 'sink-ca', schema: text.optional, help: 'PEM text of the CA of an https sink' },
})

export const sourceSettings = settings({
  bridge: { name: 'K_SINK', flag: 'sink', schema: text.httpUrl, help: "the bridge's events address" },
})

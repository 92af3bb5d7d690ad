import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseStorageUri } from './storage-uri.ts'

const bucket = fc.stringMatching(/^[A-Za-z0-9][-\w.]{0,20}$/)

test('a bucket and any path come back from their URI, with their case and their dot segments', () => {
  const segments = fc.array(fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('.', '..')))
  fc.assert(
    fc.property(bucket, segments, (name, parts) => {
      expect(parseStorageUri(`s3://${name}/${parts.map(encodeURIComponent).join('/')}`)).toEqual({
        path: parts.join('/'),
        parameters: { type: 's3', bucket: name },
      })
    }),
  )
})

test('a refusal never quotes the credential', () => {
  const scheme = fc.constantFrom('', 's3://', 'https://', 'ftp://')
  fc.assert(
    fc.property(scheme, fc.string(), fc.string(), (start, host, rest) => {
      expect(parseStorageUri(`${start}me:hunter2@${host}/${rest}\n`)).toMatch(/^storageUri (?!.*hunter2)/)
    }),
  )
})

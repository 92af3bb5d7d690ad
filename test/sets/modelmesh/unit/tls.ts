import { once } from 'node:events'
import { createSecureServer } from 'node:http2'
import { expect, onTestFinished, test } from 'vitest'
import { mergeConfig } from '../../../../functions/modelmesh/api/config.ts'
import { call } from '../../../../functions/modelmesh/clients/grpc.ts'
import { connectToMesh } from '../../../../functions/modelmesh/clients/mesh/mesh.ts'
import { toBase64 } from '../../../../functions/modelmesh/encoding.ts'
import { selfSigned } from '../../../../runtime/http/certificates.ts'
import { FakeMesh } from '../fake-mesh.ts'
import { keyPair } from '../harness.ts'

test("trusts a mesh that shares its Secret, under that namespace's name only, and no other", async () => {
  const [shared, other] = await Promise.all([keyPair('modelmesh-serving.orchard'), keyPair('other')])
  const mesh = await FakeMesh.start({ tls: { ...shared, clientCa: shared.cert + other.cert } })
  onTestFinished(() => mesh.stop())
  const config = mergeConfig(`{modelMeshEndpoint: "${mesh.address}", tls: {secretName: tls}}`)
  const ask = async (namespace, { cert, key }) => {
    const get = async () => ({ data: { 'tls.crt': toBase64(cert), 'tls.key': toBase64(key) } })
    const found = await connectToMesh(
      { get, settings: { home: 'home' }, signal: new AbortController().signal },
      namespace,
      config,
      [mesh.address],
    )
    return found.getVModelStatus({ vModelId: 'a', owner: 'ksp' })
  }
  expect(await ask('orchard', shared)).toMatchObject({ status: 'NOT_FOUND' })
  await expect(ask('meadow', shared)).rejects.toThrow(/altnames/)
  await expect(ask('orchard', other)).rejects.toThrow(/self.signed/)
  await expect(ask('orchard', { ...shared, key: '' })).rejects.toThrow(
    'home/tls must exist and have tls.crt and tls.key',
  )
})

test('a server at an IP address is verified by that address, which is not sent as its name', async () => {
  const greet = async (host) => {
    const pair = await selfSigned({ hosts: [host], notBefore: Date.now() - 60_000, notAfter: Date.now() + 3_600_000 })
    const seen = {}
    const server = createSecureServer(pair).on('stream', (stream, headers) => {
      Object.assign(seen, { name: stream.session.socket.servername, authority: headers[':authority'] })
      stream.respond({ ':status': 200, 'content-type': 'application/grpc', 'grpc-status': '5' }, { endStream: true })
      stream.session.close()
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void server.close())
    const peer = {
      address: `127.0.0.1:${server.address().port}`,
      tls: { trusted: [pair.cert], trustsSystemRoots: false },
    }
    const method = { path: '/a.B/C', proto: 'syntax = "proto3"; message M {}', request: 'M', response: 'M' }
    const { message } = await call(peer, method, {}, { signal: new AbortController().signal }).catch((error) => error)
    return { ...seen, message }
  }
  expect(await greet('127.0.0.1')).toEqual({
    name: 'ip.invalid',
    authority: expect.stringContaining('127.0.0.1:'),
    message: expect.stringContaining('NOT_FOUND'),
  })
  for (const host of ['127.0.0.2', 'ip.invalid'])
    expect(await greet(host)).toEqual({ message: expect.stringContaining('altnames') })
})

import { expect, onTestFinished, test } from 'vitest'
import { mergeConfig } from '../../../functions/modelmesh/config/config.ts'
import { toBase64 } from '../../../functions/modelmesh/encoding.ts'
import { findMesh } from '../../../functions/modelmesh/mesh/mesh.ts'
import { keyPair } from '../harness.ts'
import { MeshStandIn } from '../mesh-stand-in.ts'

test("trusts a mesh that shares its Secret, under that namespace's name only, and no other", async () => {
  const [shared, other] = await Promise.all([keyPair('modelmesh-serving.orchard'), keyPair('other')])
  const mesh = await MeshStandIn.start({ tls: { ...shared, clientCa: shared.cert + other.cert } })
  onTestFinished(() => mesh.stop())
  const config = mergeConfig(`{modelMeshEndpoint: "${mesh.address}", tls: {secretName: tls}}`)
  const ask = async (namespace, { cert, key }) => {
    const get = async () => ({ data: { 'tls.crt': toBase64(cert), 'tls.key': toBase64(key) } })
    const found = await findMesh(
      { get, settings: { home: 'home' }, signal: new AbortController().signal },
      namespace,
      config,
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

import { mkdir, rm, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { ControlPlane } from '../../runtime/sandbox/control-plane.ts'
import { generatedFiles } from './files.ts'

const plane = await ControlPlane.start({ env: process.env, progress: console.error, controllers: false })
try {
  const files = await generatedFiles(plane.kube)
  await rm('runtime/openapi/types', { recursive: true, force: true })
  for (const [path, text] of files) {
    await mkdir(dirname(path), { recursive: true })
    await writeFile(path, text)
  }
} finally {
  await plane.stop()
}

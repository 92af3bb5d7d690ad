import { join } from 'node:path'
import { tinyModel } from '../../functions/autoscaler/tools/demo/llama-cpp/model.ts'
import { PACKAGES } from '../../functions/autoscaler/tools/demo/llama-cpp/scenario.ts'
import { findCondaEnvironment } from '../../runtime/sandbox/programs.ts'
import { imageOfProgram } from './images.ts'
import { deploy } from './support.ts'

const ARGS = [
  ['--model', '/opt/model.gguf', '--alias', 'tiny-llama', '--offline', '--host', '0.0.0.0', '--metrics', '-np', '4'],
  ['--device', 'none', '--threads', '1'],
  // Each waiting request holds a thread. With none to spare, a scrape would wait behind them.
  ['--threads-http', '32'],
  // From 32 tokens on it would load half a gigabyte of MKL, which the image leaves out.
  ['--ubatch-size', '16'],
].flat()

/** Runs the demo's model on a real llama-server. Returns a local port that leads to its Service. */
export async function deployLlamaServer(sandbox, metadata) {
  const environment = { packages: PACKAGES, programs: ['llama-server'] }
  const prefix = await findCondaEnvironment(environment, { env: process.env, progress: console.error })
  const image = await imageOfProgram(sandbox, join(prefix, 'bin/llama-server'), { 'model.gguf': tinyModel(1) })
  // With a limit, a replica adds capacity, where replicas would otherwise only share the machine's.
  const resources = { limits: { cpu: '250m' }, requests: { cpu: '100m' } }
  return deploy(
    sandbox,
    metadata,
    { image, command: ['llama-server'], args: ARGS, resources },
    { port: 8080, path: '/health' },
  )
}

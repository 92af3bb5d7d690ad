import { execFileSync } from 'node:child_process'
import { waitFor } from 'ebbtide/testing'

/** Starts a command of one of our sets from its bundle, as an image does. */
export function bundleLauncher(workspace) {
  const bundles = new Map()
  const build = (module) => {
    const args = ['build', `test/bench/rivals/${module}`, `--out=${workspace.directory}/${module}`, '--json']
    return JSON.parse(execFileSync(process.execPath, ['dist/runtime/cli/main.js', ...args]))
  }
  return async (module, [command, ...flags], env) => {
    if (!bundles.has(module)) bundles.set(module, build(module))
    const { file, set } = bundles.get(module)
    const program = workspace.spawn(command, process.execPath, [file, command, set, ...flags], {
      ...env,
      LOG_LEVEL: 'info',
    })
    await waitFor(`${command} to start`, () => !program.isRunning || program.output().includes('"msg":"started"'))
    if (!program.isRunning) throw new Error(`${command} ended: ${program.tail(5)}`)
    const listeners = program.output().matchAll(/"listener":"(\w+)","url":"([^"]+)"/g)
    return Object.assign(program, { urls: Object.fromEntries([...listeners].map(([, name, url]) => [name, url])) })
  }
}

import { execFileSync } from 'node:child_process'
import { launch } from '../../../runtime/testing/launch.ts'

/** Starts a command of one of our sets from its bundle, as an image does. */
export function bundleLauncher(workspace) {
  const bundles = new Map()
  const build = (module) => {
    const args = ['build', `test/bench/rivals/${module}`, `--out=${workspace.directory}/${module}`, '--json']
    return JSON.parse(execFileSync(process.execPath, ['dist/runtime/cli/main.js', ...args]))
  }
  return (module, [command, ...flags], env) => {
    if (!bundles.has(module)) bundles.set(module, build(module))
    const { file, set } = bundles.get(module)
    return launch(workspace, [command, set, ...flags], env, file)
  }
}

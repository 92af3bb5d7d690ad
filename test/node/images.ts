import { cp, mkdtemp, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { ROOT } from '../support/cli.ts'
import { run } from './support.ts'

/** A directory that goes with the sandbox. */
export const directoryIn = ({ kubeconfig }) => mkdtemp(join(dirname(kubeconfig), 'test-'))

/** Builds the project's Dockerfile for a set among the fixtures, which its `.dockerignore` would leave out. */
export async function imageOfFixture(sandbox, file) {
  const context = await directoryIn(sandbox)
  const isWanted = (path) => !['.git', 'node_modules', 'dist', 'test'].includes(path.slice(ROOT.length))
  await cp(ROOT, context, { recursive: true, filter: isWanted })
  await cp(file, join(context, 'set.ts'))
  return sandbox.node.build(context, { SET: 'set.ts' })
}

/** Builds on an image, with these lines of a Dockerfile. `fill` puts what they copy in the context. */
export async function imageFrom(sandbox, base, lines, fill = async (_) => {}) {
  const context = await directoryIn(sandbox)
  await writeFile(join(context, 'Dockerfile'), ['ARG BASE', `FROM ${base}`, ...lines].join('\n'))
  await fill(context)
  return sandbox.node.build(context)
}

/** An image with this program in `/opt/bin`, and in `/opt/lib` the libraries of its conda environment that it links. */
export function imageOfProgram(sandbox, program, files = {}) {
  return imageFrom(sandbox, '$BASE', ['COPY opt /opt', 'ENV PATH=/opt/bin:/bin'], async (context) => {
    const prefix = dirname(dirname(program))
    const linked = await run('sh', ['-c', 'ldd "$0" || true', program])
    const libraries = [...linked.matchAll(/=> (\S+) /g)]
      .map(([, path]) => path)
      .filter((path) => path.startsWith(prefix))
    for (const file of [program, ...libraries])
      await cp(file, join(context, 'opt', file.slice(prefix.length)), { dereference: true })
    for (const [name, content] of Object.entries(files)) await writeFile(join(context, 'opt', name), content)
  })
}

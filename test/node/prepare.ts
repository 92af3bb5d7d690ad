import { missingForNode } from '../../runtime/sandbox/node/requirements.ts'

/** Once, before any test: says what this machine lacks, for which `onNode` then skips them. */
export default async function prepare({ provide }) {
  const missing = await missingForNode()
  provide('missingForNode', missing)
  if (missing.length > 0)
    console.error(
      `The tests on a real node are skipped. This machine needs:\n${missing.map((each) => `  ${each}\n`).join('')}`,
    )
}

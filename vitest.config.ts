import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vitest/config'
import { BaseSequencer, type TestSpecification } from 'vitest/node'

const source = (path: string): string => fileURLToPath(new URL(`runtime/${path}`, import.meta.url))

/** Covers the files that take about a minute or more. */
const SLOW = /\/test\/(nutanix|modelmesh|tortoise|cozystack|autoscaler|e2e|runtime\/(chaos|limits))/

/** Without timings from an earlier run, Vitest would start those last, and leave one worker idle at the end. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (SLOW.test(moduleId) ? 0 : 1)
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b))
  }
}

export default defineConfig({
  resolve: {
    alias: [
      { find: /^ebbtide$/, replacement: source('index.ts') },
      { find: 'ebbtide/kinds', replacement: source('kinds.ts') },
      { find: /^ebbtide\/(prometheus|testing)$/, replacement: source('$1/index.ts') },
    ],
  },
  test: {
    include: ['{runtime,functions,test}/**/*.test.ts'],
    exclude: [
      // Those need Chromium, which `npm test` cannot install.
      ...(process.env.EBBTIDE_BROWSER ? [] : ['test/browser/**']),
      // That installs a gigabyte, and `npm test` must stay a small download.
      ...(process.env.EBBTIDE_LLAMA_CPP ? [] : ['test/e2e/llama-cpp.test.ts']),
      // That would take `npm test` past ten minutes.
      ...(process.env.EBBTIDE_SAFETY ? [] : ['test/safety/**']),
    ],
    globalSetup: 'test/support/install-programs.ts',
    setupFiles: 'test/support/seed.ts',
    // Most files start a control plane of their own, and more than two at once starve each other on a small machine.
    maxWorkers: 2,
    // No test mocks a module, so a worker loads each only once.
    isolate: false,
    // The control plane's programs are written in Go, and the tests are short of processor time, not of memory.
    env: { GOGC: '400', GOMEMLIMIT: '2GiB' },
    sequence: { sequencer: SlowFirst },
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
  },
})

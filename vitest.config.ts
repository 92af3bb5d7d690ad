import { fileURLToPath } from 'node:url'
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config'
import { BaseSequencer, type TestSpecification } from 'vitest/node'

const source = (path: string): string => fileURLToPath(new URL(`runtime/${path}`, import.meta.url))

/** Covers the files that take about a minute or more. */
const SLOW = /\/test\/(sets|e2e)\/|\.slow\./

/** Without timings from an earlier run, Vitest would start those last, and leave one worker idle at the end. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (SLOW.test(moduleId) ? 0 : 1)
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b))
  }
}

const TAGGED = ['unit', 'slow', 'browser', 'llama', 'node']

/** The tests under `test/` with this word before `.test.ts`. */
const tagged = (tag: string): string => `test/**/*.${tag}.test.ts`

function withPrograms(name: string, include: string, exclude: string[] = []): TestProjectInlineConfiguration {
  return { extends: true, test: { name, include: [include], exclude, globalSetup: 'test/support/install-programs.ts' } }
}

export default defineConfig({
  resolve: {
    alias: [
      { find: /^ebbtide$/, replacement: source('index.ts') },
      { find: /^ebbtide\/(kinds|schemas)$/, replacement: source('$1.ts') },
      { find: /^ebbtide\/(prometheus|testing)$/, replacement: source('$1/index.ts') },
    ],
  },
  test: {
    projects: [
      { extends: true, test: { name: 'unit', include: ['{runtime,functions}/**/*.test.ts', tagged('unit')] } },
      withPrograms('cluster', 'test/**/*.test.ts', TAGGED.map(tagged)),
      // `npm test` leaves these out: to stay under ten minutes, to need no Chromium, and to download no gigabyte.
      withPrograms('slow', tagged('slow')),
      withPrograms('browser', tagged('browser')),
      withPrograms('llama', tagged('llama')),
      // These need root. Each may build an image and wait for several rollouts.
      {
        extends: true,
        test: {
          name: 'node',
          include: [tagged('node')],
          globalSetup: 'test/node/prepare.ts',
          testTimeout: 600_000,
          hookTimeout: 600_000,
          expect: { poll: { timeout: 180_000, interval: 250 } },
        },
      },
    ],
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

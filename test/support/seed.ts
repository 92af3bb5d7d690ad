import fc from 'fast-check'

fc.configureGlobal({ seed: Number(process.env.EBBTIDE_TEST_SEED ?? 1), numRuns: 200 })

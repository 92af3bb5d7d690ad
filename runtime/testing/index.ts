export { waitFor } from '../sandbox/waiting.ts'
export { findProgram } from './find-program.ts'
export { fixedClock } from './fixed-clock.ts'
export { type Sandbox, startSandbox } from './sandbox.ts'

export { waitFor } from '../sandbox/waiting.ts'
export { type FixedClock, fixedClock } from './fixed-clock.ts'
export type { Operator } from './operator.ts'
export { type Sandbox, type SandboxOptions, startSandbox } from './sandbox.ts'

import { doctor, explain } from './inspect/commands.ts'
import { simulate } from './simulate/command.ts'

/** `ebbtide autoscaler …`. The set itself does not import this. */
export default { simulate, explain, doctor }

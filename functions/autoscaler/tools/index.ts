import { compare } from './compare/command.ts'
import { init } from './init/command.ts'
import { doctor, explain } from './inspect/commands.ts'
import { history } from './models/history.ts'
import { simulate } from './simulate/command.ts'

/** `ebbtide autoscaler …`. The set itself does not import this. */
export default { init, doctor, explain, history, compare, simulate }

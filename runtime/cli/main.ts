#!/usr/bin/env node
import * as shipped from '../../functions/index.ts'
import { allCommands } from './commands.ts'
import { runCommandLine } from './program.ts'

await runCommandLine(process.argv.slice(2), allCommands(shipped))

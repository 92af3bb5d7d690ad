#!/usr/bin/env node
import { runCommandLine } from './program.ts'
import { TOOLBOX } from './toolbox.ts'

await runCommandLine(process.argv.slice(2), TOOLBOX)

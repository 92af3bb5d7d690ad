import * as shipped from '../../functions/index.ts'
import { allCommands } from '../../runtime/cli/commands.ts'
import { chartValuesPage } from './chart-values.ts'
import { commandsPage } from './commands.ts'
import { crdsPage } from './crds.ts'
import { runtimeSettingsPage, setSettingsPage } from './settings.ts'

/** The text of each generated page, by its path from the repository's root. */
export async function generatedPages(): Promise<Map<string, string>> {
  const commands = allCommands(shipped)
  const pages = new Map([
    ['docs/reference/commands.md', await commandsPage(commands, shipped)],
    ['docs/reference/chart-values.md', chartValuesPage()],
    ['docs/reference/settings/runtime.md', runtimeSettingsPage(commands)],
  ])
  for (const [name, load] of Object.entries(shipped.sets)) {
    const set = (await load()).default
    pages.set(`docs/reference/settings/${name}.md`, setSettingsPage(set, commands))
    pages.set(`docs/reference/crds/${name}.md`, crdsPage(set))
  }
  return pages
}

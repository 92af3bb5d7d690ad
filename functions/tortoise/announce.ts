import { type KeyedFunction, singleton } from 'ebbtide'
import { GLOBAL_DISABLE_MODE } from './metrics.ts'
import { configOf, tortoiseSettings } from './settings.ts'

/** Logs the config in force, and exports the one gauge that belongs to no Tortoise. */
export const announce: KeyedFunction = singleton({
  settings: tortoiseSettings,
  metrics: [GLOBAL_DISABLE_MODE],
  run(c) {
    const config = configOf(c.settings)
    const { warnings } = c.settings.file()
    const shown = {
      ...config,
      HPAExternalMetricExclusionRegex: config.HPAExternalMetricExclusionRegex?.pattern() ?? '',
    }
    c.log.info({ config: shown }, 'the effective config, with durations in milliseconds and quantities in thousandths')
    for (const warning of warnings) c.log.warn(`ignored in the config file: ${warning}`)
    c.gauge(GLOBAL_DISABLE_MODE, {}, Number(config.GlobalDisableMode))
  },
})

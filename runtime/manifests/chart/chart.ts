import type { FunctionSet } from '../../api/function-set.ts'
import type { SettingValues } from '../../api/setting-values.ts'
import type { Setting } from '../../api/settings.ts'
import type { Choices } from '../choices.ts'
import type { MonitoringFiles, Variables } from '../plan.ts'

/** What a chart is written from. What the command line gave becomes its default values. */
export interface Chart {
  /** With every function. */
  readonly set: FunctionSet
  readonly version: string
  readonly image: string | undefined
  readonly choices: Choices
  readonly monitoring: MonitoringFiles
  readonly given: Variables
  /** The settings that it takes. The manifests themselves follow from the `planned` ones, which no Pod is given. */
  readonly settings: Readonly<Record<'shared' | 'bridgeOnly' | 'planned', readonly Setting[]>>
  /** The set as these settings select it. */
  select(values: SettingValues, leaderLease: string): FunctionSet
}

export function allSettings({ settings }: Chart): Setting[] {
  return [...new Map(Object.values(settings).flatMap((group) => group.map((each) => [each.name, each]))).values()]
}

export function defaultOf({ set }: Chart, setting: Setting): string | undefined {
  return set.defaults?.[setting.name] ?? setting.default
}

export function isRequired(setting: Setting): boolean {
  return !setting.schema.safeParse(setting.default).success
}

/** Calls one of the chart's named templates. Their names are shared with any chart that it is part of. */
export function include({ set }: Chart, helper: string, argument: string): string {
  return `(include "${set.name}.${helper}" ${argument})`
}

/** A setting's text, which is empty if it is not given. */
export function settingText(name: string): string {
  return `(get $f.settings "${name}")`
}

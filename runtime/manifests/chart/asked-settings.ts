import { z } from 'zod'
import { SettingValues } from '../../api/setting-values.ts'
import { flagOf, type Setting, type Settings } from '../../api/settings.ts'
import { UsageError } from '../../util/errors.ts'
import type { Ask } from './cases.ts'
import { allSettings, type Chart, defaultOf, settingText } from './chart.ts'
import { listOf, quoted } from './late.ts'

/** Reads a setting only when code does, and leaves the rules between settings to the Pods. */
class LazyValues extends SettingValues {
  override of<Values>(group: Settings<Values> | undefined): Values {
    return this.onDemand(group)
  }
}

/** Settings whose text comes from `read`, one by one as they are used. */
export function valuesFrom({ set }: Chart, read: (name: string) => string | undefined): SettingValues {
  return new LazyValues({ file: new Proxy({}, { get: (_, name) => read(String(name)) }), defaults: set.defaults })
}

/**
 * The text of a setting from which a set's own code works out its objects. Helm cannot run that code, so the chart holds
 * the result for each value of a switch or an enum, and for the one that it was written with. It refuses any other.
 */
export function askSetting(chart: Chart, ask: Ask, name: string): string | undefined {
  const setting = allSettings(chart).find((each) => each.name === name)
  const written = chart.given[name]
  if (!setting) {
    const namespace = written ?? ''
    if (name !== 'POD_NAMESPACE') return undefined
    return ask([
      [`(eq $.Release.Namespace ${quoted(namespace)})`, () => namespace],
      [`(ne $.Release.Namespace ${quoted(namespace)})`, () => refuse(name, 'namespace', [namespace])],
    ])()
  }
  const unset = ['', defaultOf(chart, setting) ?? '']
  const known = [...new Set([written ?? '', ...valuesOf(setting)])].filter((text) => !unset.includes(text))
  const among = (texts: string[]): string =>
    new Set(texts).size === 1
      ? `(eq ${settingText(name)} ${quoted(texts[0] ?? '')})`
      : `(has ${settingText(name)} ${listOf([...new Set(texts)])})`
  return ask<() => string | undefined>([
    [among(unset), () => undefined],
    ...known.map((text) => [among([text]), () => text] as const),
    [`(not ${among([...unset, ...known])})`, () => refuse(name, flagOf(setting), [...unset, ...known])],
  ])()
}

function valuesOf({ schema }: Setting): string[] {
  if (schema instanceof z.ZodEnum) return schema.options.map(String)
  const isFreeText = JSON.stringify(schema.safeParse('true').data)?.includes('"true"')
  return isFreeText ? [] : ['true', 'false'].filter((text) => schema.safeParse(text).success)
}

function refuse(name: string, flag: string | undefined, known: readonly string[]): never {
  const written = known.filter(Boolean).join(' or ') || 'none'
  throw new UsageError(
    `${name} decides which objects are installed, and this chart was written for ${written}. ` +
      `Write one for your value: ebbtide manifests SET --chart DIRECTORY --${flag} VALUE`,
  )
}

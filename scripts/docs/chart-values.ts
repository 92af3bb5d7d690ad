import { CHOICES, type Choice, flagOfOption } from '../../runtime/manifests/choices.ts'
import { code, page, prose, table } from './markdown.ts'

const OWN = [
  ['image.repository', '--image', 'the image of the set, without its tag; required'],
  ['image.tag', '--image', "by default the chart's appVersion, or none beside a digest"],
  ['image.digest', '--image', 'as sha256:DIGEST'],
  ['settings', '--config-file', 'settings by variable name, but none that is secret'],
  ['externalSettings', '', 'required settings that are in SET-settings or SET-secret-settings'],
] as const

export function chartValuesPage(): string {
  const chosen = Object.entries<Choice>(CHOICES).flatMap(([name, { path, help, fallback }]) => {
    const shown = JSON.stringify(fallback).replace(/^(""|\[\]|\{\})$/, '')
    return path ? [[code(path), code(flagOfOption(name)), shown && code(shown), prose(help)]] : []
  })
  return page('Chart values', [
    'Each value of a [chart](../how-to/deploy.md) is also a flag of [`manifests`](commands.md). A chart has only those that apply to its set. Its `values.schema.json` lists the settings that it takes.',
    table(
      ['Value', 'Flag', 'Default', 'Meaning'],
      [...OWN.map(([path, flag, help]) => [code(path), flag && code(flag), '', prose(help)]), ...chosen],
    ),
    "In a flag, a list has commas between its items, labels and resources are `KEY=VALUE`, and tolerations and affinity are JSON. Resources go over the defaults: `null`, or nothing after a flag's `=`, takes one away.",
  ])
}

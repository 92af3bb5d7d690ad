import { readFileSync } from 'node:fs'
import { parse } from 'yaml'

/** A worked example, with each text that is a key of `replacements` replaced. */
export function example(name, replacements = {}) {
  const text = readFileSync(new URL(`../../fixtures/cases/modelmesh/${name}.yaml`, import.meta.url), 'utf8')
  return parse(Object.entries(replacements).reduce((all, [from, to]) => all.replaceAll(from, to), text))
}

export function prefixed(annotations = {}) {
  return Object.fromEntries(Object.entries(annotations).map(([name, value]) => [`serving.kserve.io/${name}`, value]))
}

/** Containers in the examples' shorthand. */
export function envOf({ env }) {
  return env.map(({ name, value = '', valueFrom }) => {
    const { fieldRef, resourceFieldRef: resource } = valueFrom ?? {}
    return `${name}=${fieldRef ? `<${fieldRef.fieldPath}>` : resource ? `<${resource.resource} of ${resource.containerName}>` : value}`
  })
}

export function mountsOf({ volumeMounts }) {
  return volumeMounts.map(({ name, mountPath, readOnly }) => `${name}:${mountPath}${readOnly ? ':ro' : ''}`)
}

export const namesOf = (items) => items.map(({ name }) => name)
export const named = (items, name) => items.find((item) => item.name === name)

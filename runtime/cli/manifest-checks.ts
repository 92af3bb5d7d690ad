import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { type FunctionSet, settingsOf } from '../api/function-set.ts'
import { MissingSettingError, type SettingValues } from '../api/setting-values.ts'
import type { Setting, Settings } from '../api/settings.ts'
import type { Plan, Variables } from '../manifests/plan.ts'
import { FILES } from '../manifests/pod.ts'
import { messageOf, UsageError } from '../util/errors.ts'
import { hasUrlCredentials } from '../util/url-credentials.ts'

/* What `manifests` refuses in the settings that it is given, and what it warns of. */

export function fieldsOf(groups: readonly Settings[]): Setting[] {
  return groups.flatMap(({ fields }) => Object.values(fields))
}

export function refuseSecrets(set: FunctionSet, given: Variables, installation: string): void {
  const place = `put it in the Secret ${installation}-secret-settings`
  const secret = fieldsOf(settingsOf(set)).find(({ name, secret }) => secret && name in given)
  if (secret)
    throw new UsageError(`${secret.name} is secret and is never printed: take it out of the config file, and ${place}`)
  const [withPassword] = Object.entries(given).find(([, text]) => hasUrlCredentials(text)) ?? []
  if (withPassword)
    throw new UsageError(`${withPassword} has credentials in its URL, which are never printed: ${place}`)
}

/** Runs the rules that the functions run at start-up, as far as they can be run outside a Pod. */
export function refuseUnstartable(set: FunctionSet, values: SettingValues, installation: string): void {
  for (const group of settingsOf(set)) {
    const [local] = Object.entries(group.check ? values.given([group]) : {}).find(namesLocalFile) ?? []
    if (local) {
      throw new UsageError(
        `${local} names a file that no Pod has: put it in the ConfigMap ${installation}-files or the Secret ` +
          `${installation}-secret-files, and give its path under ${Object.values(FILES).join(' or ')}`,
      )
    }
    try {
      // On demand, so that a rule is run even while a setting that it does not read is left to a ConfigMap.
      group.check?.(values.onDemand(group))
    } catch (error) {
      if (!(error instanceof MissingSettingError || isAboutAFile(error))) throw new UsageError(messageOf(error))
    }
  }
}

/** An image, or whatever adds to a Pod, may bring a file at an absolute path. The installer's own files stay here. */
function namesLocalFile([name, text]: [string, string]): boolean {
  if (!/_(PATH|FILE|CONFIG)$/.test(name) || /^\/(etc|usr|var|run)\//.test(text)) return false
  return statSync(resolve(text), { throwIfNoEntry: false })?.isFile() === true
}

/** A file that a setting names is in the Pod, and need not be here. */
function isAboutAFile(error: unknown): boolean {
  return /\b(ENOENT|EACCES|ENOTDIR)\b/.test(messageOf(error))
}

export function notesOn(plan: Plan, shared: Variables): string[] {
  const { set, installation, namespace, trigger, broker, senders } = plan
  const missing = fieldsOf(settingsOf(set)).filter(
    ({ name, schema, default: fallback }) => !(name in shared) && !schema.safeParse(fallback).success,
  )
  const notes = [...new Set(missing)].map(({ name, secret }) => {
    const place = secret
      ? `the Secret ${installation}-secret-settings`
      : `its flag, or the ConfigMap ${installation}-settings`
    return `the functions will not start without ${name}: set it through ${place} in ${namespace}`
  })
  for (const [name, text] of Object.entries(shared)) {
    const [suffix] = Object.entries(FILES).find(([, directory]) => text.startsWith(`${directory}/`)) ?? []
    const holder = `${suffix === 'files' ? 'ConfigMap' : 'Secret'} ${installation}-${suffix}`
    if (suffix) notes.push(`${name} names a file in the ${holder}: create that in ${namespace} before the Pods start`)
  }
  const sender = trigger === 'pingsource' ? 'PingSource' : broker && 'Trigger'
  if (sender && !plan.allowsAnyone && senders.all.length === 0) {
    notes.push(
      `the bridge will refuse the ${sender}'s ${broker ? 'events' : 'ticks'} until it knows the sender. Turn on Knative Eventing's ` +
        `authentication-oidc feature, read the account from the ${sender}'s status.auth, and print the manifests again ` +
        `with --allow-senders ${broker?.namespace ?? namespace}/ACCOUNT. Or give --allow-unauthenticated, which leaves it to the NetworkPolicy.`,
    )
  }
  const { imagePullSecrets: _allowed, ...placement } = plan.scheduling
  const features = Object.entries(placement).flatMap(([field, value]) =>
    value ? `kubernetes.podspec-${field.toLowerCase()}` : [],
  )
  if (plan.mode === 'knative' && features.length > 0)
    notes.push(`Knative refuses its Services unless its ConfigMap config-features enables ${features.join(', ')}`)
  return notes
}

import { gauge, type KeyedFunction, singleton } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { ignoredKeys } from '../api/config.ts'
import { assertAsRead, COMMON_LABELS, isManaged, notOurs } from '../api/names.ts'
import { homeOf, meshSettings } from '../settings.ts'
import { judge, LAST_VALID, LAST_VALID_KEY, readLayers, USER_CONFIG, USER_KEY } from './read.ts'

const VALID = gauge('modelmesh_config_valid', '1 while model-serving-config is valid or absent, else 0')

/**
 * Records each valid config, and reports an invalid one.
 *
 * @param perNamespace The functions to enqueue for the controller's namespace. In namespace scope no Namespace watch
 * triggers them.
 */
export function configReconciler(perNamespace: readonly string[]): KeyedFunction {
  return singleton({
    reads: [ConfigMap],
    writes: { create: [ConfigMap], patch: [ConfigMap], delete: [ConfigMap] },
    settings: meshSettings,
    metrics: [VALID],
    async run(c) {
      const namespace = homeOf(c.settings)
      for (const name of perNamespace) c.enqueue(name, { namespace })
      const ref = { namespace, name: LAST_VALID }
      const [{ defaults, user }, record] = await Promise.all([readLayers(c), c.get(ConfigMap, ref)])
      const text = user ? user.data?.[USER_KEY] : ''
      const { problem } = judge(defaults, text)
      c.gauge(VALID, {}, problem === undefined ? 1 : 0)
      if (problem !== undefined) {
        const effect = user && record ? 'the last valid one stays in force' : 'nothing changes until it is fixed'
        const message = `${USER_CONFIG} is invalid, and ${effect}: ${problem}`
        c.log.error(message)
        if (user) await c.event(user, { type: 'Warning', reason: 'InvalidConfig', message })
      }
      const ignored = problem === undefined ? ignoredKeys(text ?? '') : []
      if (user && ignored.length > 0) {
        const message = `ignored in ${USER_CONFIG}: ${ignored.join('; ')}`
        c.log.warn(message)
        await c.event(user, { type: 'Warning', reason: 'UnknownConfigKey', message })
      }
      if (record && !isManaged(record.metadata)) {
        return c.event(record, { type: 'Warning', reason: 'NameTaken', message: notOurs('ConfigMap', LAST_VALID) })
      }
      if (!user) return record && c.delete(record)
      if (problem !== undefined || text === undefined) return
      await c.createOrPatch(ConfigMap, { ...ref, labels: COMMON_LABELS }, { stored: record }, (map, found) => {
        assertAsRead(record, found)
        map.data = { [LAST_VALID_KEY]: text }
      })
    },
  })
}

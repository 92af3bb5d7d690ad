import { type SettingsOf, settings, text } from 'ebbtide'
import type { Config } from './config/config.ts'
import { type ConfigFile, readConfigFile } from './config/file.ts'

export const tortoiseSettings = settings(
  {
    file: {
      name: 'TORTOISE_CONFIG',
      flag: 'config',
      // Read on first use, because the bridge and `manifests` are given the path without having the file.
      schema: text.optional.transform((path): (() => ConfigFile) => {
        let file: ConfigFile | undefined
        return () => (file ??= readConfigFile(path))
      }),
      help: "Tortoise's YAML config file; without one, every key has its default",
    },
    podNamespace: { name: 'POD_NAMESPACE', flag: 'namespace', schema: text.optional },
    excludedNamespaces: {
      name: 'TORTOISE_EXCLUDED_NAMESPACES',
      flag: 'excluded-namespaces',
      schema: text.optional.transform((names = '') => names.split(',').flatMap((name) => name.trim() || [])),
      help: "namespaces whose workloads are left alone, with commas between; replaces the file's ExcludedNamespaces",
    },
  },
  ({ file }) => void file(),
)

export type TortoiseSettings = SettingsOf<typeof tortoiseSettings>

export function configOf({ file, excludedNamespaces }: TortoiseSettings): Config {
  const { config } = file()
  return excludedNamespaces.length > 0 ? { ...config, ExcludedNamespaces: excludedNamespaces } : config
}

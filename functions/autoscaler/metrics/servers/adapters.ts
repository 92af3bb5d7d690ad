import { z } from 'zod'

const Described = z.object({ name: z.string().optional(), lora_name: z.string().optional() })

/** The names in a list of LoRA adapters, each written as `NAME=PATH`, as a bare path or as a JSON object. */
export function adapterNames(adapters: readonly string[]): string[] {
  return adapters.flatMap((adapter) => {
    if (!adapter.trimStart().startsWith('{')) return adapter.split('=', 1)
    try {
      const { name, lora_name } = Described.parse(JSON.parse(adapter))
      return name ?? lora_name ?? []
    } catch {
      // The server refuses it too, and so serves no such adapter.
      return []
    }
  })
}

import { byteOrder } from 'ebbtide'
import { configure } from 'safe-stable-stringify'

/** Compact JSON with keys in byte order, as Go writes a map. Hashes of it are stored, so it must never change. */
export const sortedJson: (value: object) => string = configure({ deterministic: byteOrder })

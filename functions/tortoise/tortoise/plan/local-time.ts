/** By zone. Making a format costs far more than using one. */
const formats = new Map<string, Intl.DateTimeFormat>()

function formatFor(zone: string): Intl.DateTimeFormat | undefined {
  try {
    const timeZone = zone === 'Local' ? undefined : zone || 'UTC'
    const format =
      formats.get(zone) ??
      new Intl.DateTimeFormat('en-US', { timeZone, weekday: 'long', hour: 'numeric', hourCycle: 'h23' })
    formats.set(zone, format)
    return format
  } catch {
    return undefined
  }
}

export function isTimeZone(zone: string): boolean {
  return formatFor(zone) !== undefined
}

/** What a wall clock shows in a zone. `Local`, or an unknown name, is the zone of this process. */
export function localTime(now: number, zone: string): { weekday: string; hour: number } {
  const parts = (formatFor(zone) ?? formatFor('Local'))?.formatToParts(now) ?? []
  const part = (name: string): string => parts.find(({ type }) => type === name)?.value ?? ''
  return { weekday: part('weekday'), hour: Number(part('hour')) }
}

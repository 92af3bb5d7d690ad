const JINJA_LINE = /^## template: jinja\r?\n/
/** Shorter words are the format's, not the user's secrets. */
const SHORTEST_SECRET = 8

/** AOS 7.3 wants `#cloud-config` on the first line, where kubeadm's data has a Jinja header for the host name's sake. */
export function withoutTemplate(data: Buffer, vmName: string): Buffer {
  // One character for each byte, so that nothing else is altered.
  const text = data.toString('latin1')
  if (!JINJA_LINE.test(text)) return data
  const plain = text.replace(JINJA_LINE, '').replaceAll('{{ ds.meta_data.hostname }}', vmName)
  return /\{[{%]/.test(plain) ? data : Buffer.from(plain, 'latin1')
}

/** The forms in which an error might quote the data: whole, by line or by word. */
export function secretsIn(data: Buffer | undefined): string[] {
  if (!data) return []
  const text = data.toString()
  const pieces = [...text.split('\n').map((line) => line.trim()), ...text.split(/[\s"',]+/)]
  return [data.toString('base64'), ...new Set(pieces.filter(({ length }) => length >= SHORTEST_SECRET))]
}

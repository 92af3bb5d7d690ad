import { readFile } from 'node:fs/promises'

export async function readToken(path: string): Promise<string> {
  try {
    return (await readFile(path, 'utf8')).trim()
  } catch (cause) {
    throw new Error(`could not read the token file ${path}`, { cause })
  }
}

/** Text as one word of a shell script, whatever it holds. */
export function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`
}

/** All that the node's programs take from the machine's variables. Debian has `ip` and `nft` outside a user's `PATH`. */
export function pathIn(env: Readonly<Record<string, string | undefined>>): string {
  return [env.PATH ?? '/usr/bin:/bin', '/usr/sbin', '/sbin'].join(':')
}

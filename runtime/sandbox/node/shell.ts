/** Text as one word of a shell script, whatever it holds. */
export function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`
}

/** Lines of shell that make the root file system read-only in a mount namespace, except for this directory. */
export function readOnlyBut(directory: string): string[] {
  return [`mount --bind ${quoted(directory)} ${quoted(directory)}`, 'mount -o remount,bind,ro /']
}

/** All that the node's programs take from the machine's variables. Debian has `ip` and `nft` outside a user's `PATH`. */
export function pathIn(env: Readonly<Record<string, string | undefined>>): string {
  return [env.PATH ?? '/usr/bin:/bin', '/usr/sbin', '/sbin'].join(':')
}

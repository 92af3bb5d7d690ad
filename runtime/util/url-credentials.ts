/** What stands between `://` and the last `@` before the host. A password may hold a `/` that was never escaped. */
const USER_INFO = /(?<=:\/\/)(?:[^\s/@]*:(?!\d*\/)[^\s@]{0,512}(?:@[^\s/@]{0,512})*|[^\s/]{1,512})(?=@)/g
const SECRET_PARAMETER = /(?<=[?&;](?:\w{0,32}[_-])?(?:password|passwd|pwd|token|secret|api[_-]?key)=)[^\s&;"']+/gi

/** A user's name alone, as in `ssh://git@host`, is no secret. Over HTTP it is how tokens are given. */
export function hasUrlCredentials(text: string): boolean {
  const isSecret = ({ 0: info, index }: RegExpExecArray): boolean =>
    info.includes(':') || /https?:\/\/$/i.test(text.slice(Math.max(0, index - 8), index))
  return [...text.matchAll(USER_INFO)].some(isSecret) || text.search(SECRET_PARAMETER) >= 0
}

export function withoutUrlCredentials(text: string): string {
  return text.replace(USER_INFO, '…').replace(SECRET_PARAMETER, '…')
}

export function isNamespaceName(text: string): boolean {
  return /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(text)
}

/** The loosest rule of any kind. Roles, for one, have colons in their names. */
export function isObjectName(text: string): boolean {
  return /^[^/%\p{Cc}\p{Cs}]{1,253}$/u.test(text) && text !== '.' && text !== '..'
}

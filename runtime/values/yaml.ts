import { parse, YAMLParseError } from 'yaml'
import { messageOf } from '../support/errors.ts'
import { LIMITS, TooLargeError } from '../support/limits.ts'

/**
 * Parses one YAML document that a person wrote, within the size and alias limits.
 * With `scalarsAsText`, `1.10` and `010` stay as they were typed.
 */
export function parseYaml(text: string, options: { readonly scalarsAsText?: boolean } = {}): unknown {
  if (Buffer.byteLength(text) > LIMITS.configFileBytes) throw new TooLargeError('the YAML', LIMITS.configFileBytes)
  // Editors add the byte-order mark, and old Macs end lines with a bare CR, which the parser reads as text.
  const cleaned = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')
  try {
    return parse(cleaned, {
      schema: options.scalarsAsText ? 'failsafe' : 'core',
      maxAliasCount: LIMITS.yamlAliases,
      merge: true,
      logLevel: 'error',
    })
  } catch (error) {
    // The parser's own message tells a programmer which function to call.
    if (error instanceof YAMLParseError && error.code === 'MULTIPLE_DOCS') {
      throw new SyntaxError(
        `invalid YAML: expected one document, and another starts at line ${error.linePos?.[0].line}`,
      )
    }
    // The parser's further lines quote the source, which may hold a credential.
    throw new SyntaxError(`invalid YAML: ${messageOf(error).split('\n')[0]?.replace(/:$/, '')}`)
  }
}

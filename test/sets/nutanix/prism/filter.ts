const TOKEN = /\s*(Prism\.Config\.TaskStatus'\w+'|'(?:[^']|'')*'|entitiesAffected\/any\(a:a\/extId|[\w.]+|[()])/y

/** The part of OData that the fake takes: `eq` on the given fields, `and`, `or` and brackets. It throws on the rest. */
export function parseFilter(text, fields) {
  const tokens = []
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < text.length; ) {
    const match = TOKEN.exec(text)
    if (!match) throw new Error('the filter cannot be parsed')
    tokens.push(match[1])
  }
  const skip = (token) => tokens[0] === token && tokens.shift()
  const need = (token) => {
    if (!skip(token)) throw new Error(`the filter lacks "${token}"`)
  }
  const literal = (field) => {
    const form = field === 'status' ? /^Prism\.Config\.TaskStatus'(\w+)'$/ : /^'(.*)'$/s
    const value = form.exec(tokens.shift() ?? '')?.[1]
    if (value === undefined) throw new Error(`the filter has a value of the wrong type for ${field}`)
    return value.replaceAll("''", "'")
  }
  const term = () => {
    if (skip('(')) {
      const inner = either()
      need(')')
      return inner
    }
    const [field] = (tokens.shift() ?? '').split('/')
    if (!fields.includes(field)) throw new Error(`${field} cannot be filtered on`)
    need('eq')
    const value = literal(field)
    if (field !== 'entitiesAffected') return (item) => item[field] === value
    need(')')
    return (item) => item.entitiesAffected?.some(({ extId }) => extId === value)
  }
  const chain = (word, next, method) => () => {
    const parts = [next()]
    while (skip(word)) parts.push(next())
    return (item) => parts[method]((part) => part(item))
  }
  const either = chain('or', chain('and', term, 'every'), 'some')
  const matches = either()
  if (tokens.length > 0) throw new Error('the filter has text after its end')
  return matches
}

import type { Address } from './address'

/** Each alternative matches up to the end of the text if it is not closed, so that no part is scanned twice. */
const TOKEN =
  /\/\*[^]*?(?:\*\/|$)|"((?:[^"\\\n]|\\[^])*)"?|'((?:[^'\\\n]|\\[^])*)'?|url\((?!\s*["'])([^)]*)\)?|@?[\w-]+\(?|[();{}]/gi
/** A string directly inside one of these is an address. */
const LOADING = ['url(', 'image-set(', '-webkit-image-set(']
/** An address in the prelude of one of these is a name or a test, and is not loaded. */
const NAMING = ['@namespace', '@supports', '@document', '@-moz-document']

/** The addresses in a style sheet, or in a `style` attribute. */
export function addressesInStyle(css: string): Address[] {
  const urls: string[] = []
  const functions: string[] = []
  let rule = ''
  let previous = ''
  for (const [token, doubleQuoted, singleQuoted, bare] of css.matchAll(TOKEN)) {
    if (token.startsWith('/*')) continue
    const quoted = doubleQuoted ?? singleQuoted
    const word = token.toLowerCase()
    const isLoaded = bare !== undefined || previous === '@import' || LOADING.includes(functions.at(-1) ?? '')
    const url = bare ?? quoted
    if (url !== undefined) {
      if (isLoaded && !NAMING.includes(rule)) urls.push(url.replace(/\\([^\da-f])/gi, '$1'))
    } else if (word.startsWith('@')) rule = word
    else if (word.endsWith('(')) functions.push(word)
    else if (word === ')') functions.pop()
    else if (';{}'.includes(word)) rule = ''
    previous = word
  }
  return urls.map((url) => ({ url, list: 'resourceDomains' }))
}

/** Finds a CSP or permissions where hosts do not look. They read only `_meta.ui` of the resource. */
import { CSP_LISTS } from '@shared/apps'
import { type JsonText, member, members } from '@shared/json/text'

const PERMISSIONS = ['camera', 'microphone', 'geolocation', 'clipboardWrite']
const ANY_PERMISSION = /"(?:camera|microphone|geolocation|clipboard.?write)"/i
const CONTAINERS = /^(?:_?meta|annotations|ui|io\.modelcontextprotocol\/ui)$/
const DEEPEST = 3
/** How people write each list's key: as a directive of CSP, or in the style of another API. */
const SPELLINGS = {
  connectDomains: /^connect(?:src|domains?|origins)?$/,
  resourceDomains: /^(?:resource|script|style|img|image|font|media|default)s?(?:src|domains?|origins)?$/,
  frameDomains: /^i?frames?(?:src|domains?|origins)?$/,
  baseUriDomains: /^base(?:uri)?(?:domains?|origins)?$/,
}

const lettersOf = (key: string): string => key.toLowerCase().replace(/[^a-z]/g, '')
const namesOrigin = (value: JsonText): boolean => /[a-z\d]\.[a-z\d]|:\/\//i.test(value)

function settingOf(key: string, value: JsonText): 'csp' | 'permissions' | undefined {
  const letters = lettersOf(key)
  if (letters.endsWith('permissions')) return ANY_PERMISSION.test(value) ? 'permissions' : undefined
  const isCsp = /(?:csp|contentsecuritypolicy)$/.test(letters) || CSP_LISTS.some((list) => lettersOf(list) === letters)
  return isCsp && namesOrigin(value) ? 'csp' : undefined
}

/** The settings in an object and in its metadata, each with its path. */
function settingsIn(json: JsonText | undefined, path: string[] = []): Array<{ setting: string; path: string }> {
  return members(json).flatMap(([key, value]) => {
    if (CONTAINERS.test(key)) return path.length < DEEPEST ? settingsIn(value, [...path, key]) : []
    const setting = settingOf(key, value)
    return setting ? { setting, path: [...path, key].map(stepOf).join('').replace(/^\./, '') } : []
  })
}

const stepOf = (key: string): string => (/^\w+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`)

/** What is wrong inside the `_meta.ui` that hosts read. */
function misspeltIn(meta: JsonText | undefined): string[] {
  const csp = member(meta, 'csp')
  const permissions = member(meta, 'permissions')
  const found: string[] = []
  if (csp && csp[0] !== '{' && namesOrigin(csp)) found.push('Its _meta.ui.csp is not an object of lists.')
  if (permissions && permissions[0] !== '{' && ANY_PERMISSION.test(permissions))
    found.push('Its _meta.ui.permissions is not an object, such as {"camera": {}}.')
  for (const [key, value] of members(csp)) {
    const list = CSP_LISTS.find((known) => SPELLINGS[known].test(lettersOf(key)))
    if (list && !member(csp, list) && namesOrigin(value))
      found.push(`Its CSP has "${key}", where hosts read "${list}".`)
  }
  for (const [key] of members(permissions)) {
    const name = PERMISSIONS.find((known) => lettersOf(known) === lettersOf(key))
    if (name && !member(permissions, name)) found.push(`Its permissions have "${key}", where hosts read "${name}".`)
  }
  return found
}

/** `meta` is what hosts read, and `places` are the objects to search, by name. A copy beside the right one is no fault. */
export function misplacedIn(meta: JsonText | undefined, places: Array<[string, JsonText | undefined]>): string[] {
  const isRead = (setting: string): boolean => (member(meta, setting) ?? 'null') !== 'null'
  const astray = places.flatMap(([place, json]) =>
    settingsIn(json)
      .filter(({ setting }) => !isRead(setting))
      .map(({ setting, path }) => `Its ${setting === 'csp' ? 'CSP is' : 'permissions are'} in ${path} of ${place}.`),
  )
  return [...new Set([...astray, ...misspeltIn(meta)])]
}

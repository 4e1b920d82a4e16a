/**
 * Says which name labels each value of a structure: its key, an ancestor's, a sibling, its column's header or the item
 * before it. JSON, YAML, XML, tables and printed objects are all read into the one tree that this works on.
 */
import {
  isAboutWord,
  isValueWord,
  type Label,
  labelOf,
  NAME_HINT,
  oneOf,
  weakened,
  wordsOfName,
} from '@shared/secret-names'
import { looksRandom, roughness } from '../../secrets/randomness'

/** A value has `text`, and an object or a list has `children`. The items of a list have no key. */
export interface Field {
  key?: string
  text?: string
  /** Where its text begins. */
  start: number
  children?: Field[]
  /** A bare word in code, which is no value. */
  word?: string
  /** Its key is the header of its column. */
  isCell?: boolean
  /** Its key is only a heading above it. */
  isUnderHeading?: boolean
}

export type Visit = (field: Field, label: Label) => void

const DEEPEST = 200

/** A member under such a key says what the value beside it is. */
const isNamingWord =
  oneOf(`name key k label field header variable var env param parameter setting property attribute option
  id type kind path uri title element selector placeholder purpose question item config flag column`)
/** Beside a secret these are no secrets, and they say whose it is or what it is for. */
export const isContextWord =
  oneOf(`user username login email account host hostname server domain database db region zone project
  tenant org organization team group role service client namespace realm by environment app application permission grant
  subject sub iss aud jti bucket repo commit author model tag enum use crv kty n e x y device resource plan principal action azp request trace span job run build session transaction container hash nonce profile annotation metadata meta`)
const isChangeWord = oneOf('from to before after actual example const answer')
const isHeaderKey = oneOf('column col header field key name schema')

type Role = 'value' | 'name' | 'about' | 'other'

const MOST_REMEMBERED = 10_000
const roleByKey = new Map<string, Role>()

function roleOf(key: string): Role {
  if (key.length > 64) return 'other'
  let role = roleByKey.get(key)
  if (role) return role
  const words = wordsOfName(key)
  const last = words.at(-1)
  if (isValueWord(last) || (words.length === 1 && isChangeWord(last)))
    role = words.some(isAboutWord) && last !== 'value' ? 'about' : 'value'
  else if (isNamingWord(last)) role = 'name'
  else role = words.some(isAboutWord) || isContextWord(last) ? 'about' : 'other'
  if (roleByKey.size === MOST_REMEMBERED) roleByKey.clear()
  roleByKey.set(structuredClone(key), role)
  return role
}

/** Whether a member under this key is the value that its siblings or its parent name. */
export const holdsValue = (key: string): boolean => roleOf(key) === 'value'

/** A value that is used as a name. A sentence or a key that happens to hold such a word is none. */
function labelIn({ text = '' }: Field): Label | undefined {
  if (text.length > 100 || text.split(' ').length > 6 || /=[^"'a-z]|;$/.test(text) || /^[\w-]+(?:=|: )/.test(text))
    return undefined
  // Stores of secrets give each an address.
  if (/\/secrets\/[\w-]/.test(text) && !/\.\w{1,4}$/.test(text)) return labelOf('secret')
  // A browser's tools say which control they fill.
  const label = labelOf(text.replace(/(?:[ -](?:field|input|textbox|box))+$/i, ''))
  return label && roughness(text) < 4 ? label : undefined
}

/** A text without a match has no label in it. It may mark a value as secret, and name no secret. */
export const LABEL_HINT = new RegExp(`${NAME_HINT.source}|sensitive|secure|masked|encrypted|concealed|kty`, 'i')

const asPassword = (name: string): Label => ({ name, secrecy: 'certain', kind: 'password', isPlural: false })

/** What the members of an object say of the value among them. */
function labelAmong(members: Field[]): Label | undefined {
  let found: Label | undefined
  const has = (pattern: RegExp): boolean => members.some(({ key = '' }) => pattern.test(key))
  // A cookie's "secure" is about how it is sent.
  const isVariable = has(/value$/i) && !has(/^(?:domain|httpOnly)$/i)
  for (const member of members) {
    const { key = '', text = '' } = member
    if (
      /^true$/i.test(text) &&
      /^(?:is_?)?(?:sensitive|secret|secured?|masked|encrypted|concealed)$/i.test(key) &&
      isVariable
    )
      return asPassword(key)
    // `{"secretName": "db", "value": "…"}`.
    if (text !== '' && isVariable && /^(?:secret|credential)[_ ]?(?:name|id|path)?$/i.test(key) && text !== 'false')
      found = { ...asPassword(key), kind: 'key' }
    if (text === '' || roleOf(key) !== 'name') continue
    if (/^(?:SecureString|concealed|sensitive|encrypted)$/i.test(text) && /type|kind/i.test(key))
      return asPassword(text)
    const label = labelIn(member)
    // A title or a path says what a text is about, where a name says what a value is.
    const isTopic = label?.name.startsWith('Forgot') || (/^(?:title|path)$/i.test(key) && !isVariable)
    if (label && found?.secrecy !== 'certain') found = isTopic ? weakened(label) : label
  }
  return found
}

/** Lines such as `Name: …` and `Value: …` may follow each other with nothing between two records. */
function recordsOf(members: Field[]): Field[][] {
  const records: Field[][] = [[]]
  const keys = new Set<string>()
  for (const member of members) {
    if (member.key !== undefined && keys.has(member.key)) {
      records.push([])
      keys.clear()
    }
    if (member.key !== undefined) keys.add(member.key)
    records.at(-1)!.push(member)
  }
  return records
}

const isList = (field: Field): boolean => field.children?.every(({ key }) => key === undefined) === true
const isRow = (field: Field): boolean => isList(field) && field.children!.length > 0

/** The list in `{"row": […]}`. */
function unwrapped(field: Field): Field {
  const [only, other] = field.children ?? []
  return only?.key !== undefined && !other && isRow(only) && !labelOf(only.key) ? only : field
}

/** The names in `["id", "password"]` or in `[{"name": "id"}, …]`. */
function columnsIn(field: Field): string[] | undefined {
  if (!isRow(field)) return undefined
  const names = field.children!.map(
    ({ text, children }) => text ?? children?.find(({ key = '' }) => /name$|^(?:field|label|title)$/i.test(key))?.text,
  )
  return names.every((name) => name !== undefined) ? names : undefined
}

/** A row as an object, whose keys are the headers of its columns. */
function keyed(row: Field, columns: string[]): Field {
  const children = row.children!.map((cell, at) => ({ ...cell, key: columns[at] ?? '', isCell: true }))
  return { ...row, children }
}

const isHeading = ({ text }: Field): boolean =>
  text !== undefined && /^[\p{L}\d _#()./-]{0,40}$/u.test(text) && !/^\d/.test(text) && roughness(text) < 3

/** What a member inherits from the secret's name above it. */
function inheritedBy({ key = '', children }: Field, above: Label): Label | undefined {
  const role = roleOf(key)
  // DynamoDB puts a value under the letter of its type, and pandas under the number of its row.
  if (role === 'value' || /^(?:[SB]|\d+)$/.test(key)) return above
  const isMap = above.isPlural && above.kind === 'password'
  // Of `secrets: {db: …}` and `passwords: {admin: …}`, each member is a secret, named for what it opens.
  if (role === 'about' && above.isPlural && !children && /^(?:db|database|app|service|server)$/i.test(key)) return above
  if (children && /^versions?$/i.test(key)) return above
  if (role !== 'other' || (labelOf(above.name)?.secrecy === 'possible' && !above.isFaint)) return undefined
  if (children) return weakened(above)
  // The members of `password: {…}` are its settings.
  if (above.kind === 'password' && !isMap) return { ...above, secrecy: 'possible' }
  return isMap || above.secrecy === 'likely' ? above : weakened(above)
}

function labelMembers(members: Field[], above: Label | undefined, visit: Visit): void {
  const beside = labelAmong(members)
  const header = members.find(
    (member) =>
      isHeaderKey(wordsOfName(member.children ? (member.key ?? '') : '').at(-1)) && columnsIn(unwrapped(member)),
  )
  const columns = header && columnsIn(unwrapped(header))
  const isWebKey = members.some(({ key }) => key === 'kty')
  for (const member of members) {
    const { key = '', children, isCell } = member
    if (columns && member !== header && isRow(member)) {
      const isFlat =
        children!.length === columns.length && /^(?:values?|row|data)$/i.test(key) && !children!.some(isRow)
      const rows = isFlat ? [member] : children!.map(unwrapped)
      if (rows.every(isRow)) {
        for (const row of rows) labelField(keyed(row, columns), above, visit)
        continue
      }
    }
    let label = labelOf(key)
    // The private part of a JSON Web Key.
    if (isWebKey && /^(?:[dpqk]|d[pq]|qi)$/.test(key)) label = labelOf('private key')
    if (label && member.isUnderHeading) label = weakened(label)
    if (label?.secrecy === 'possible' && above?.secrecy === 'certain' && !beside)
      label = { ...label, secrecy: 'likely' }
    if (beside && holdsValue(key)) {
      // The text of a block or a file is seldom the secret that its name speaks of.
      label = /^(?:text|content|body|from|to)$/i.test(key) && beside.kind !== 'password' ? weakened(beside) : beside
      // All the data of a Kubernetes Secret is secret, whatever its keys are.
      if (children && beside.name === 'Secret') {
        for (const child of children) if (child.text !== undefined) visit(child, beside)
      }
    } else if (beside && isCell && !label && roleOf(key) === 'other')
      label = members.length === 2 ? beside : weakened(beside)
    // Home automation keeps an entity's value as its state.
    else if (beside && key === 'state') label = weakened(beside)
    // In a list of cookies or keys, one that is named for something else is still one of them.
    label ??= above && inheritedBy(member, above)
    labelField(member, label, visit)
  }
}

/** What the item before says of an item: `["--password", "…"]` or `["X-Api-Key", "…"]`. */
function labelBefore(items: Field[], at: number, isPair: boolean): Label | undefined {
  const before = items[at - 1]
  const { text = '' } = items[at]!
  const label = before && labelIn(before)
  if (!label || text.startsWith('-')) return undefined
  if (/^--?\w[\w-]*$/.test(label.name)) return label
  // `["password", "email"]` is a list of names.
  const isName = roughness(text) === 0 && (roleOf(text) !== 'other' || labelOf(text) !== undefined)
  if (isName) return undefined
  if (isPair || (items.length === 2 && /^[A-Z_]+$/.test(label.name))) return label
  return label.kind === 'password' || looksRandom(text, 10) ? weakened(label) : undefined
}

function labelItems(items: Field[], above: Label | undefined, visit: Visit, isInList: boolean): void {
  const [first] = items
  const hasHeader = items.length > 1 && items.every(isRow) && first!.children!.every(isHeading)
  const columns = hasHeader ? columnsIn(first!) : undefined
  // `[["password", "postgres"], ["host", "db"]]` is a list of pairs.
  const isPairs = columns?.length === 2 && labelOf(columns[0]!) !== undefined && roleOf(columns[1]!) === 'other'
  items.forEach((item, at) => {
    if (columns && !isPairs && at > 0) labelField(keyed(item, columns), above, visit)
    const isNamed = columns && !isPairs && (at === 0 || columns.some((name) => roleOf(name) !== 'other'))
    if (item.children) {
      if (!isNamed || (at > 0 && columns.length === 2 && roleOf(columns[1]!) === 'other'))
        labelField(item, above, visit, true)
      return
    }
    // A list under "password" is as often one of complaints, or of the names of secrets.
    const isDoubtful = above?.secrecy === 'certain' && above.kind !== 'code' && !above.isPlural && items.length > 1
    const inherited = isDoubtful ? weakened(above) : above
    const label = labelBefore(items, at, isInList && items.length === 2) ?? inherited
    if (label) visit(item, label)
  })
}

function labelField(field: Field, label: Label | undefined, visit: Visit, isInList = false): void {
  const { children } = field
  if (!children) {
    if (label && field.text !== undefined) visit(field, label)
  } else if (isList(field)) labelItems(children, label, visit, isInList)
  else {
    for (const record of recordsOf(children.filter(({ key }) => key !== undefined))) labelMembers(record, label, visit)
    labelItems(
      children.filter(({ key }) => key === undefined),
      label,
      visit,
      false,
    )
  }
}

/** Calls `visit` for each value that a secret's name labels. A value with two labels is visited twice. */
export const eachLabelled = (root: Field, visit: Visit): void => labelField(root, undefined, visit)

/** Builds a tree from its fields in order. It never gets deeper than `DEEPEST`: what lies below is put at that depth. */
export class TreeBuilder {
  readonly root: Field = { start: 0, children: [] }
  private readonly open: Field[] = [this.root]

  get depth(): number {
    return this.open.length - 1
  }

  add(field: Field): void {
    this.open[Math.min(this.depth, DEEPEST)]!.children!.push(field)
  }

  enter(key: string | undefined, start: number): Field {
    const field: Field = { key, start, children: [] }
    if (this.depth < DEEPEST) this.add(field)
    this.open.push(field)
    return field
  }

  leave(): Field | undefined {
    return this.depth > 0 ? this.open.pop() : undefined
  }
}

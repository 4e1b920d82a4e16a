/** Reads the structures that tools print in text, loosely: each reader takes what it understands and skips the rest. */
import { labelOf } from '@shared/secret-names'
import { type Field, TreeBuilder } from './labels'
import { fieldOf } from './tables'

const TOKEN = /[{[(]|[}\])]|,|"(?:[^"\\\n]|\\.){0,8192}"|(?<![\p{L}\d]{2})'(?:[^'\\\n]|\\.){0,8192}'|[\w.$-]{1,128}/gu
const JOINT = /\s{0,16}(?:=>|:|=(?!=))|(?<=") \{/y

/** Objects, lists and calls as Python, JavaScript, Go, HCL and SQL write them, and JSON with other text around it. */
export function bracketsIn(text: string): Field {
  const tree = new TreeBuilder()
  let key: string | undefined
  let word = ''
  let wordEnd = -1
  /** The rows of the SQL `INSERT` that is being read. */
  let rows: Field[] | undefined
  let last: Field | undefined
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const end = index + token.length
    if ('{[('.includes(token)) {
      if (tree.depth === 0 && word !== ',') rows = /^values$/i.test(word) && last ? addTable(tree, last) : undefined
      // `setPassword("…")` names its argument, and `getSecret("…")` does not.
      const setter = wordEnd === index && /(?:^|\.)(?:set|with)[A-Z_]\w+$/.test(word) ? word : undefined
      const field = tree.enter(key ?? setter, index)
      if (tree.depth === 1) rows?.push(field)
      key = undefined
    } else if ('}])'.includes(token)) {
      last = tree.leave()
      key = undefined
    } else if (token === ',') key = undefined
    else {
      const isQuoted = token[0] === '"' || token[0] === "'"
      const inner = isQuoted ? token.slice(1, -1) : token
      JOINT.lastIndex = end
      if (JOINT.test(text)) key = inner
      else if (isQuoted && tree.depth > 0) {
        tree.add({ key, text: inner, start: index + 1 })
        key = undefined
      } else if (tree.depth > 0 && /^\s{0,8}[,)\]}\n]/.test(text.slice(end, end + 9))) {
        // A bare word is code, and no value. It keeps its place among the others, and may name a column.
        tree.add(/^true$/i.test(token) ? { key, text: token, start: index } : { key, start: index, word: token })
        key = undefined
      } else if (!/^(?:[bru]|Secret(?:Str|String)?)$/.test(token)) key = undefined
    }
    word = token
    wordEnd = end
  }
  return tree.root
}

/** Adds a table whose columns are named in a list, and gives its rows to be filled. */
function addTable(tree: TreeBuilder, { start, children = [] }: Field): Field[] {
  const names = children.map(({ text, word }) => ({ text: text ?? word ?? '', start }))
  const rows: Field[] = []
  tree.add({
    start,
    children: [
      { key: 'columns', start, children: names },
      { key: 'rows', start, children: rows },
    ],
  })
  return rows
}

const TAG = /<(\/?)([A-Za-z][\w:.-]{0,63})((?:\s[^<>]{0,4096})?)>/g
const ATTRIBUTE = /(?<![\w:.-])([\w:.-]{1,64})=(?:"([^"]*)"|'([^']*)')/g
const VOID = /^(?:input|meta|br|hr|img|link)$/i
/** These only dress their text, which is then an item of the element around them. */
const UNNAMED = /^(?:table|tr|t[dh]|d[ltd]|li|[uo]l|div|span|p|b|strong|code|pre|label|dict|string|array)$/i
const SKIPPED = /^(?:thead|tbody|tfoot)$/i

/** XML and HTML. An element's attributes and its text are its members. */
export function elementsIn(text: string): Field {
  const tree = new TreeBuilder()
  let textStart = -1
  for (const { 0: tag, 1: slash, 2: name = '', 3: attributes = '', index } of text.matchAll(TAG)) {
    if (SKIPPED.test(name)) continue
    if (slash) {
      const element = tree.leave()
      if (element) closeElement(element, textStart === -1 ? undefined : contentOf(text, textStart, index))
      textStart = -1
      continue
    }
    tree.enter(UNNAMED.test(name) ? undefined : name, index)
    const from = index + 1 + name.length
    for (const { 1: key = '', 2: double, 3: single, index: at } of attributes.matchAll(ATTRIBUTE))
      if (!/^(?:class|style|xmlns.*)$/.test(key))
        tree.add({ key, text: double ?? single, start: from + at + key.length + 2 })
    const isEmpty = attributes.endsWith('/') || VOID.test(name)
    if (isEmpty) tree.leave()
    textStart = isEmpty ? -1 : index + tag.length
  }
  return tree.root
}

function contentOf(text: string, start: number, end: number): Field {
  const raw = text.slice(start, end)
  const isData = raw.startsWith('<![CDATA[') && raw.endsWith(']]>')
  return isData ? fieldOf(raw.slice(9, -3), start + 9) : fieldOf(raw, start)
}

function closeElement(element: Field, content: Field | undefined): void {
  const children = element.children ?? []
  const [only] = children
  if (content && children.length > 0) children.push({ ...content, key: 'value' })
  const isWrapper =
    element.key === undefined && children.length === 1 && only?.key === undefined && only?.text !== undefined
  const value = isWrapper ? only : content
  if (!value || (children.length > 0 && !isWrapper)) return
  element.text = value.text?.replace(/:$/, '')
  element.start = value.start
  element.children = undefined
  // In a property list, `<key>` names the element after it.
  if (element.key === 'key' && labelOf(element.text ?? '')) element.key = undefined
}

const LINE =
  /^([ \t]*)((?:[-*•+]|\d{1,3}[.)]) +)?(?:(?:\*\*|["'`])?([\p{L}_][\p{L}\d _./()'-]{0,80}?)(?:\*\*|["'`])?[ \t]{0,40}(?::(?:\*\*)?(?=\s|$)|：|=(?!=)))?/u
const SECTION = /^\[{1,2}([\w ."-]{1,80})\]{1,2}$|^#{1,6} (.{1,80})$|^\*\*([^*]{1,80})\*\*$/
const DECORATION = /^(?:```\w*|~~~|[-=+─_ ]+|\(\d+ rows?\))$/

interface Level {
  indent: number
  /** A line such as `Keys:` takes the lines under it that are not indented, as long as they have no keys. */
  isCaption?: boolean
}

/** YAML, INI, TOML and lists under a caption, by their indentation. */
export function outlineOf(text: string): Field {
  const tree = new TreeBuilder()
  const levels: Level[] = []
  const enter = (key: string | undefined, start: number, level: Level): Field => {
    levels.push(level)
    return tree.enter(key, start)
  }
  const leaveWhile = (isOver: (level: Level) => boolean): void => {
    while (levels.length > 0 && isOver(levels.at(-1)!)) {
      levels.pop()
      tree.leave()
    }
  }
  let next = 0
  let isAfterValue = false
  for (const line of text.split('\n')) {
    const start = next
    next += line.length + 1
    const trimmed = line.trim()
    if (trimmed === '' && isAfterValue) leaveWhile(({ isCaption }) => isCaption === true)
    if (trimmed === '' || DECORATION.test(trimmed)) continue
    const section = SECTION.exec(trimmed)
    if (section) {
      leaveWhile(() => true)
      const isHeading = section[1] === undefined
      enter(section[1] ?? section[2] ?? section[3], start, { indent: -1, isCaption: isHeading }).isUnderHeading =
        isHeading
      isAfterValue = false
      continue
    }
    const { 0: lead, 1: spaces = '', 2: bullet = '', 3: key } = LINE.exec(line)!
    const value = fieldOf(line.slice(lead.length).replace(/ #.*/, ''), start + lead.length, key)
    const indent = spaces.length
    const staysUnder = key === undefined || bullet !== ''
    leaveWhile((level) => level.indent > indent || (level.indent === indent && !(level.isCaption && staysUnder)))
    if (bullet && key !== undefined) enter(undefined, start, { indent })
    // A caption may end a sentence, or be a name alone on its line, as the header of one column is.
    const caption = key === undefined ? captionIn(trimmed, bullet) : undefined
    isAfterValue = caption === undefined && !(key !== undefined && /^[|>]?[+-]?$/.test(value.text ?? ''))
    if (isAfterValue) tree.add(value)
    else {
      if (caption !== undefined) leaveWhile((level) => level.indent >= indent)
      const level = { indent: caption === undefined ? indent + bullet.length : 0, isCaption: true }
      const isColumn = /^ [a-z_]+ ?$/.test(line) && text.startsWith('---', next)
      enter(key ?? caption, start, level).isUnderHeading =
        caption !== undefined && caption !== trimmed.slice(0, -1) && !isColumn && !/^(?:your|the) /i.test(caption)
    }
  }
  return tree.root
}

function captionIn(line: string, bullet: string): string | undefined {
  if (bullet !== '' || line.length > 300) return undefined
  if (!line.endsWith(':'))
    return /^[\p{L}_]{1,30}(?: \p{L}{1,20}){0,2}$/u.test(line) && labelOf(line) ? line : undefined
  const clauses = line
    .slice(0, -1)
    .split(/[.,;!(—] ?/)
    .map((clause) => clause.trim().split(' ').slice(-7).join(' '))
  return clauses.findLast((clause) => labelOf(clause)) ?? ''
}

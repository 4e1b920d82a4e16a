/** A test names folders of the machine that it was made on. This puts others in their place, and back. */
import { posix, resolve, win32 } from 'node:path'
import { UserError } from '@shared/errors'
import { type JsonText, quote } from '@shared/json/text'
import { escapeRegExp } from '@shared/regexp'
import type { Reply } from '../protocol/reply'
import { findInJson } from '../redact/json-walk'

const FILE_SCHEME = 'file://'
const NAME_CHARACTER = String.raw`[\p{L}\p{N}_~-]`
/** The rest of a path in a sentence. */
const REST = String.raw`[\\/][^\s"'<>|*?]*`

const isWindowsPath = (path: string): boolean => /^(?:[A-Za-z]:[\\/]|\\\\)/.test(path)
const isAbsolute = (path: string): boolean => posix.isAbsolute(path) || win32.isAbsolute(path)
const withSlashes = (path: string): string => (isWindowsPath(path) ? path.replaceAll('\\', '/') : path)
const uriOf = (path: string): string => FILE_SCHEME + encodeURI(withSlashes(path).replace(/^\/?/, '/'))
const separatorOf = (path: string): string => (isWindowsPath(path) && path.includes('\\') ? '\\' : '/')

/** Puts one set of folders in the place of another, in paths and in file URIs, also inside text that holds JSON. */
class Renamer {
  private readonly spellings = new Map<string, string>()
  private readonly pattern: RegExp

  constructor(pairs: Array<[from: string, to: string]>) {
    for (const [from, to] of pairs)
      this.spellings.set(withSlashes(from), withSlashes(to)).set(uriOf(from), uriOf(to)).set(from, to)
    const longestFirst = [...this.spellings.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp)
    const folder = String.raw`(?<!${NAME_CHARACTER}|\.)(${longestFirst.join('|')})(?!\.?${NAME_CHARACTER})`
    this.pattern = new RegExp(`${folder}(?=(${REST})?)`, 'gu')
  }

  inJson(json: JsonText): JsonText {
    if (this.spellings.size === 0) return json
    const changes = findInJson<string>(json, ({ kind, text, holdsJson, layer }) => {
      let renamed = kind === 'number' || holdsJson ? text : this.inText(text)
      if (renamed === text) return []
      for (let around = 0; around <= layer; around++) renamed = quote(renamed).slice(1, -1)
      return [{ start: 0, end: text.length, found: renamed }]
    })
    let result = ''
    let copied = 0
    for (const { start, end, found } of changes) {
      result += json.slice(copied, start) + found
      copied = end
    }
    return result + json.slice(copied)
  }

  private inText(text: string): string {
    let result = ''
    let copied = 0
    for (const { index, 1: from = '', 2: restInSentence = '' } of text.matchAll(this.pattern)) {
      if (index < copied) continue
      const to = this.spellings.get(from) ?? from
      result += text.slice(copied, index) + to
      copied = index + from.length
      if (separatorOf(from) === separatorOf(to) || restInSentence === '') continue
      // A text that is one path may have spaces in it.
      const rest = index === 0 && !text.includes('\n') ? text.slice(copied) : restInSentence
      result += rest.replaceAll(separatorOf(from), separatorOf(to))
      copied += rest.length
    }
    return result + text.slice(copied)
  }
}

export class Folders {
  private readonly outward: Renamer
  private readonly inward: Renamer

  /** Each pair is a folder as the test has it, and the absolute path that stands for it here. */
  constructor(pairs: Array<[from: string, to: string]> = []) {
    this.outward = new Renamer(pairs)
    this.inward = new Renamer(pairs.map(([from, to]) => [to, from]))
  }

  /** What the test sends, as the server is to get it. */
  toServer<Text extends JsonText | undefined>(json: Text): Text {
    return (json && this.outward.inJson(json)) as Text
  }

  /** What the server says, as the test expects it. */
  toTest<Text extends JsonText | undefined>(json: Text): Text {
    return (json && this.inward.inJson(json)) as Text
  }

  replyToServer(reply: Reply | undefined): Reply | undefined {
    return reply && 'result' in reply ? { result: this.toServer(reply.result) } : reply
  }

  replyToTest(reply: Reply | undefined): Reply | undefined {
    if (!reply) return undefined
    return 'result' in reply ? { result: this.toTest(reply.result) } : { error: this.toTest(reply.error) }
  }
}

/** Checks a mapping, and takes a relative folder on its right side from `base`. */
export function folderPair(from: string, to: string, base: string): [from: string, to: string] {
  const trimmed = (path: string): string => path.replace(/(?<![\\/])[\\/]+$/, '')
  const pair: [string, string] = [trimmed(from), trimmed(isAbsolute(to) ? to : resolve(base, to))]
  if (!isAbsolute(from))
    throw new UserError(`"${from}" cannot be mapped. Give the folder's whole path, as it stands in the test.`)
  if (to === '') throw new UserError(`"${from}" is mapped to nothing. Give a folder, such as ".".`)
  if (pair.some((path) => /^(?:[A-Za-z]:)?[\\/]*$/.test(path)))
    throw new UserError(`"${from}" cannot be mapped to "${to}", because one of them is the root of all folders.`)
  return pair
}

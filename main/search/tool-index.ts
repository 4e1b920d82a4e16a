/** Ranked search over the tools of many servers: BM25 on an inverted index, with one segment for each server. */
import { isVisibleTo } from '@shared/apps'
import type { ToolHit } from '@shared/hub'
import { type JsonText, member, members, stringAt } from '@shared/json/text'
import { append } from '../util/append'
import { bisect } from '../util/bisect'

const WEIGHTS = { name: 4, title: 2, description: 1, parameter: 1, server: 0.5, prefix: 0.6 }
const LONGEST_DESCRIPTION = 4000
const MOST_EXPANSIONS = 30
const MOST_HITS = 50
const STOP_WORD =
  /^(?:a|about|all|am|an|and|are|as|at|be|by|can|do|for|from|how|i|in|is|it|me|my|of|on|or|that|the|this|to|was|what|when|which|with)$/i
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+|\p{Lu}+(?!\p{Ll})|\p{Lu}?(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{Ll}\p{Lo}\p{M}])+|\d+/gu
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u

const stem = (word: string): string =>
  word
    .replace(/ies$/, 'y')
    .replace(/(?<=.{3})(?:ing|ed|(?<!s)s)$/, '')
    .replace(/(?<=.{3})e$/, '')

/** Snake and camel case come apart. Chinese and Japanese have no spaces, so each character and each pair is a term. */
function termsOf(text: string): string[] {
  return (text.match(WORD) ?? []).flatMap((word) => {
    if (UNSPACED.test(word))
      return [...word].flatMap((char, at, chars) => (at > 0 ? [char, chars[at - 1] + char] : char))
    return STOP_WORD.test(word) ? [] : stem(word.toLowerCase())
  })
}

export interface IndexedTool {
  server: string
  name: string
  description: string
  json: JsonText
}

class Segment {
  readonly tools: IndexedTool[]
  readonly names: Set<string>
  /** For each term, the positions of the tools that have it, and its weight in each. */
  readonly postings = new Map<string, Array<{ position: number; weight: number }>>()
  private readonly sorted: string[]

  constructor(
    server: string,
    readonly definitions: JsonText[],
  ) {
    // The index is what a model may use.
    this.tools = definitions.filter((json) => isVisibleTo('model', json)).map((json, at) => this.add(server, json, at))
    this.names = new Set(this.tools.map(({ name }) => name))
    this.sorted = [...this.postings.keys()].sort()
  }

  /** The longer terms that begin with this one. */
  expansions(prefix: string): string[] {
    const first = bisect(this.sorted.length, (at) => this.sorted[at]! > prefix)
    return this.sorted.slice(first, first + MOST_EXPANSIONS).filter((term) => term.startsWith(prefix))
  }

  private add(server: string, json: JsonText, position: number): IndexedTool {
    const fields = new Map(members(json))
    const [name = '', title = '', description = ''] = ['name', 'title', 'description'].map((key) =>
      stringAt(fields.get(key)),
    )
    const parameter = Array.from(members(member(fields.get('inputSchema'), 'properties')), ([key]) => key).join(' ')
    const texts = { name, title, description: description.slice(0, LONGEST_DESCRIPTION), parameter, server }
    const counts = new Map<string, number>()
    let length = 0
    for (const [field, text] of Object.entries(texts)) {
      for (const term of termsOf(text)) counts.set(term, (counts.get(term) ?? 0) + WEIGHTS[field as keyof typeof texts])
      length += text.length
    }
    const damping = 1.2 * (0.5 + length / 400)
    for (const [term, count] of counts) append(this.postings, term, { position, weight: count / (count + damping) })
    return { server, name, description, json }
  }
}

export class ToolIndex {
  private readonly segments = new Map<string, Segment>()

  /** Makes these the indexed servers. A list that is the same array as before is not read again. */
  update(lists: Array<[server: string, definitions: JsonText[]]>): this {
    const before = new Map(this.segments)
    this.segments.clear()
    for (const [server, definitions] of lists) {
      const known = before.get(server)
      this.segments.set(server, known?.definitions === definitions ? known : new Segment(server, definitions))
    }
    return this
  }

  get tools(): IndexedTool[] {
    return [...this.segments.values()].flatMap(({ tools }) => tools)
  }

  search(query: string, most: number): IndexedTool[] {
    const segments = [...this.segments.values()]
    const total = segments.reduce((sum, { tools }) => sum + tools.length, 0)
    const scores = segments.map(({ tools }) => new Float32Array(tools.length))
    for (const term of new Set(termsOf(query.slice(0, 500)))) {
      const lists = segments.map((segment) =>
        [term, ...segment.expansions(term)].map((each) => segment.postings.get(each) ?? []),
      )
      const postingCount = lists.flat().reduce((sum, { length }) => sum + length, 0)
      const matches = Math.min(total, postingCount)
      const rarity = Math.log(1 + (total - matches + 0.5) / (matches + 0.5))
      for (const [segment, own] of lists.entries())
        own.forEach((postings, at) => {
          const factor = rarity * (at === 0 ? 1 : WEIGHTS.prefix)
          for (const { position, weight } of postings) scores[segment]![position]! += weight * factor
        })
    }

    const best: Array<{ tool: IndexedTool; score: number }> = []
    segments.forEach(({ tools }, segment) =>
      scores[segment]?.forEach((score, at) => {
        if (score <= (best[most - 1]?.score ?? 0)) return
        best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { tool: tools[at]!, score })
        best.length = Math.min(best.length, most)
      }),
    )
    return best.map(({ tool }) => tool)
  }

  /** The best matches, or with no query, every tool whose name another server has too. */
  hits(query: string): ToolHit[] {
    if (query.trim() !== '') return this.search(query, MOST_HITS).map((tool) => this.hitOf(tool))
    const clashing = this.tools.map((tool) => this.hitOf(tool)).filter(({ clashes }) => clashes.length > 0)
    return clashing.sort((a, b) => a.name.localeCompare(b.name))
  }

  hitOf({ server, name, description }: IndexedTool): ToolHit {
    const clashes = [...this.segments.keys()].filter(
      (other) => other !== server && this.segments.get(other)?.names.has(name),
    )
    return { server, name, description: description.slice(0, 300), clashes }
  }
}

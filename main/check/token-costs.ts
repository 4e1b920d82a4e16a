import type { TokenCosts } from '@shared/checks'
import { compactJson } from '@shared/json/format'
import { type JsonText, member, objectText, stringAt } from '@shared/json/text'

/** The tokenizer is slow on a very long word, so a long text is counted in pieces, and a huge one from its start. */
const PIECE = 2000
const COUNTED = 100_000

/** The counter estimates with the o200k tokenizer, which takes long to load. */
export async function loadTokenCounter(): Promise<(text: string) => number> {
  const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base')
  return (text) => {
    let tokens = 0
    for (let at = 0; at < Math.min(text.length, COUNTED); at += PIECE)
      tokens += countTokens(text.slice(at, at + PIECE), { disallowedSpecial: new Set() })
    return Math.round(tokens * Math.max(1, text.length / COUNTED))
  }
}

export async function tokenCosts(definitions: JsonText[]): Promise<TokenCosts> {
  if (definitions.length === 0) return { total: 0, tools: [] }
  const countTokens = await loadTokenCounter()
  const tools = definitions.map((json) => {
    const read = Object.fromEntries(['name', 'description', 'inputSchema'].map((key) => [key, member(json, key)]))
    return { name: stringAt(json, 'name') ?? '', tokens: countTokens(compactJson(objectText(read))) }
  })
  return { total: tools.reduce((sum, { tokens }) => sum + tokens, 0), tools: tools.sort((a, b) => b.tokens - a.tokens) }
}

/** A build entry of its own, so that only those who open a YAML cassette pay for loading the parser. */
import { isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseDocument } from 'yaml'

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/
/** Aliases can make a small file stand for a huge one. */
const MOST_GROWTH = 20

/** The document as JSON, with numbers spelt as they were, and each mapping on the line that it had. */
export function jsonOfYaml(source: string): string {
  const lineCounter = new LineCounter()
  const document = parseDocument(source, { lineCounter, uniqueKeys: false })
  const [error] = document.errors
  if (error) throw new Error(error.message.split('\n')[0]?.replace(/:$/, '.'))
  const anchors = new Map<string, string>()
  let [line, size] = [1, 0]

  function scalarText({ value, source: spelling = '', tag }: Node & { value: unknown; source?: string }): string {
    // Ruby's tag is `!binary`, which the library leaves as text.
    if (value instanceof Uint8Array || tag === '!binary')
      return JSON.stringify({
        base64_string: value instanceof Uint8Array ? Buffer.from(value).toString('base64') : value,
      })
    return typeof value === 'number' && JSON_NUMBER.test(spelling) ? spelling : JSON.stringify(value ?? null)
  }

  function textOf(node: unknown): string {
    if (isAlias(node)) {
      const text = anchors.get(node.source)?.replaceAll('\n', '') ?? 'null'
      if ((size += text.length) > MOST_GROWTH * source.length) throw new Error('its aliases make it too large.')
      return text
    }
    let text = 'null'
    if (isScalar(node)) text = scalarText(node)
    else if (isSeq(node)) text = `[${node.items.map(textOf).join(',')}]`
    else if (isMap(node)) {
      const feeds = Math.max(0, lineCounter.linePos(node.range?.[0] ?? 0).line - line)
      line += feeds
      const pairs = node.items.map(({ key, value }) => `${JSON.stringify(String(key))}:${textOf(value)}`)
      text = `${'\n'.repeat(feeds)}{${pairs.join(',')}}`
    }
    const { anchor } = (node ?? {}) as Partial<Node>
    if (anchor) anchors.set(anchor, text)
    return text
  }
  return textOf(document.contents)
}

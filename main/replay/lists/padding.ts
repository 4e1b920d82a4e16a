/** The padding of a table in text, which follows its widest cell. */

/** What stands between the cells of a line: white space, and the strokes of a ruled line. */
const PADDING = /( {0,200}[|│] {0,200}|[-=─━═]{2,}|[ \t]+)/

const withoutWidth = (padding: string): string => padding.trim().slice(0, 1) || ' '

/** A line in cells, with the padding between them at the odd places. It begins and ends with padding. */
function partsOf(line: string): string[] {
  const text = line.trim()
  const start = line.length - line.trimStart().length
  return ['', line.slice(0, start), ...text.split(PADDING), line.slice(start + text.length), '']
}

/** A text with all its padding at the least width. */
export const squeezed = (text: string): string =>
  text
    .split('\n')
    .map((line) => partsOf(line).map((part, at) => (at % 2 === 1 ? withoutWidth(part) : part)))
    .map((parts) => parts.join('').trim())
    .join('\n')

/** Gives each line the padding of the model's line in its place, where the two have the same cells. */
export function paddedLike(text: string, model: string): string {
  const models = model.split('\n')
  const lines = text.split('\n').map((line, number) => {
    const parts = partsOf(line)
    const wanted = partsOf(models[number] ?? line)
    const isAlike = (part: string, at: number): boolean =>
      at % 2 === 0 || withoutWidth(part) === withoutWidth(wanted[at] ?? '')
    if (parts.length !== wanted.length || !parts.every(isAlike)) return line
    return parts.map((part, at) => (at % 2 === 1 ? wanted[at] : part)).join('')
  })
  return lines.join('\n')
}

/** Finds `file:line` in what a server wrote. */
export interface SourcePlace {
  file: string
  line: number
  column?: number
}

const ROOT = String.raw`(?:file://|[A-Za-z]:\\|/)`
const ENDING = String.raw`\.(?:[cm]?[jt]sx?|json|py|go|rs|rb|php|java|kt|cs|swift|c|cc|cpp|h|exs?|lua|sh|vue|svelte)`
const NUMBERS = String.raw`:(?:line )?(?<line>\d{1,7})(?::(?<column>\d{1,5}))?`
/** Where its ends are marked, a path may hold spaces and brackets. */
const FORMS = [
  String.raw`(?<=File )"(?<file>[^"<>]{1,500})", line (?<line>\d{1,7})`,
  String.raw`(?<=^\s{1,40}at (?:async )?|^\s{1,40}at [^()]{1,200} \()(?<file>${ROOT}.{1,500}?)${NUMBERS}(?=\)?(?: \{)?$)`,
  String.raw`(?<![^\s("'\[=])(?<file>(?:${ROOT})?[^\s"'()<>:=[\]]{1,500}${ENDING})${NUMBERS}`,
].map((form) => new RegExp(form, 'g'))

/** One line in pieces, of which some name a place. */
export function withPlaces(text: string): Array<{ text: string; place?: SourcePlace }> {
  const found = FORMS.map((form) => [...text.matchAll(form)]).find((matches) => matches.length > 0) ?? []
  const pieces: Array<{ text: string; place?: SourcePlace }> = []
  let end = 0
  for (const { 0: whole, index, groups: { file = '', line, column } = {} } of found) {
    const place = { file, line: Number(line), column: column === undefined ? undefined : Number(column) }
    pieces.push({ text: text.slice(end, index) }, { text: whole, place })
    end = index + whole.length
  }
  return [...pieces, { text: text.slice(end) }].filter((piece) => piece.text !== '')
}

/** Python's Rich draws a traceback in a box, which a narrow pane would wrap, and breaks a long path over its lines. */
export function withoutBox(text: string): string {
  const indent = /^( {0,200})[╭┌]─+ Traceback /.exec(text)?.[1]
  if (indent === undefined) return text
  return text
    .replace(/(?<=│ )(?:\/|[A-Za-z]:\\)(?:[^\s│]{30,300}(?<!:\d+) │ *\n *│ ){1,8}/g, (path) =>
      path.replace(/ │ *\n *│ /g, ''),
    )
    .split('\n')
    .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line).trimEnd())
    .map((line) =>
      line.startsWith('│') ? ` ${line.slice(1, -1)}`.trimEnd() : line.replace(/[╭┌╰└]─+[ ╯┘]?|(?<!─)─*[╮┐╯┘]$/g, ''),
    )
    .filter(Boolean)
    .join('\n')
}

export const isLibraryFile = (file: string): boolean =>
  /[\\/](?:node_modules|(?:site|dist)-packages|lib[\\/]python[\d.]*|pkg[\\/]mod)[\\/]/i.test(file)

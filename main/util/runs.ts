/**
 * Makes a finder of the runs of at least `shortest` ASCII characters of one class. It looks at a run's last place first
 * and so skips most of a text, which a regular expression does not.
 */
export function runFinder(
  character: RegExp,
  shortest: number,
): (text: string, visit: (run: string, start: number) => void) => void {
  const table = Uint8Array.from({ length: 128 }, (_, code) => Number(character.test(String.fromCharCode(code))))
  const isIn = (code: number): boolean => code < 128 && table[code] === 1
  return (text, visit) => {
    for (let start = 0; start + shortest <= text.length;) {
      let at = start + shortest - 1
      while (at >= start && isIn(text.charCodeAt(at))) at--
      if (at < start) {
        for (at = start + shortest; at < text.length && isIn(text.charCodeAt(at));) at++
        visit(text.slice(start, at), start)
      }
      start = at + 1
    }
  }
}

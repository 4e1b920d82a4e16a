/** The patterns of the `regex` rules that release 0.1.0 learned. They are known so that such a rule can be put in words. */
export const CLOCKS = [
  String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?`,
  String.raw`(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:\w{3} \d\d?|\d\d? \w{3}) \d{4}(?: \d\d:\d\d:\d\d)?`,
  String.raw`(?:\d\d?/\d\d?/\d{4},? )?\d\d?:\d\d:\d\d(?:\.\d+)?(?:\s[AP]M)?`,
]

const NAMES = new Map<string, string>([
  ...CLOCKS.map((clock): [string, string] => [clock, 'dates and times']),
  [String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`, 'UUIDs'],
  [String.raw`\b[\da-f]{12,}\b`, 'hashes'],
  [String.raw`\d+(?:\.\d+)?(?= ?(?:ms|s|seconds)\b)`, 'durations'],
  [String.raw`\b(?=[\w-]*\d)[\w-]{16,}`, 'long ids'],
  [String.raw`\d+(?:\.\d+)?`, 'numbers'],
])

/** From the narrowest to the widest. */
export const SHAPES = [...NAMES.keys()]

/** In words if it is made of these shapes alone, and otherwise as it is written. */
export function describePattern(pattern: string): string {
  const used = SHAPES.filter((shape) => `|${pattern}|`.includes(`|${shape}|`))
  if (used.length === 0 || used.join('|') !== pattern) return `what matches /${pattern}/`
  return [...new Set(used.map((shape) => NAMES.get(shape)))].join(', ')
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`
  const scaled = (size: number): string => (bytes / size).toFixed(bytes / size < 9.95 ? 1 : 0)
  if (bytes < 999_500) return `${scaled(1e3)} kB`
  return bytes < 999_500_000 ? `${scaled(1e6)} MB` : `${scaled(1e9)} GB`
}

export function formatDuration(ms: number): string {
  if (ms < 9.95) return `${ms.toFixed(1)} ms`
  if (ms < 999.5) return `${Math.round(ms)} ms`
  if (ms < 119_950) return `${(ms / 1000).toFixed(1)} s`
  return `${Math.round(ms / 60_000)} min`
}

const pad = (value: number, width = 2): string => String(value).padStart(width, '0')

/** The local date, as in 2026-03-19. */
export function formatDate(epochMs: number): string {
  const date = new Date(epochMs)
  return `${pad(date.getFullYear(), 4)}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`
}

export const isToday = (epochMs: number): boolean => formatDate(epochMs) === formatDate(Date.now())

/** Local time of day, to the millisecond. */
export function formatClock(epochMs: number): string {
  const date = new Date(epochMs)
  return `${pad(date.getHours())}:${pad(date.getMinutes())}:${pad(date.getSeconds())}.${pad(date.getMilliseconds(), 3)}`
}

export const formatMoment = (epochMs: number): string =>
  `${new Date(epochMs).toDateString()}, ${formatClock(epochMs).slice(0, 8)}`

/** Not `toLocaleString`, whose first use stops the thread for 50 ms to load its locale. */
export const formatNumber = (value: number): string =>
  String(value).replace(/\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, ','))

export function countOf(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`
}

/** One line of at most `length` characters, with control characters made visible so that they cannot act. */
export function oneLine(text: string, length = 240): string {
  const clipped = text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…` : text
  return clipped.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (char) => {
    const code = char.charCodeAt(0)
    if (char === '\n') return '↵'
    if (char === '\t') return ' '
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : unicodeEscape(char)
  })
}

/** Text that is safe to print: its lines are kept, and nothing in them can drive a terminal. */
export function printable(text: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => oneLine(line, Infinity))
    .join('\n')
}

/** One UTF-16 unit, as JSON spells it. */
export const unicodeEscape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`

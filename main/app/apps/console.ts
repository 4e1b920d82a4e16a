/** What a line in an app's console means. */
import type { AppNote } from '@shared/apps'

/** A failed fetch repeats its violation, and the messages that the official SDK logs are rows themselves. */
const SHOWN_ELSEWHERE = [
  /^warning (?:%cElectron Security|An iframe which has both)/,
  /^error Fetch API cannot load .* violates the document's Content Security Policy/,
  /^debug (?:Parsed|Sending) message \[object Object\]$/,
]
const REFUSED_BY_BROWSER =
  /^(?:Unsafe attempt|Blocked |Not allowed to load|Framing |Download is disallowed|Ignored call to|Permissions policy violation)/
const VIOLATION = / violates the following Content Security Policy directive: "([^"]*)"/

export const refused = (what: string): AppNote => ({
  kind: 'blocked',
  message: `${what} was refused. An app asks for a link with ui/open-link.`,
})

/** `policy` is the CSP that the app at `origin` was served with. */
export function noteOfConsole(
  { level, message, lineNumber, sourceId }: { level: string; message: string; lineNumber: number; sourceId: string },
  origin: string,
  policy: string,
): AppNote | undefined {
  if (SHOWN_ELSEWHERE.some((pattern) => pattern.test(`${level} ${message}`))) return undefined
  const place = sourceId.startsWith(origin) && lineNumber > 0 ? ` (line ${lineNumber})` : ''
  if (level === 'error' && message.startsWith('Uncaught')) return { kind: 'error', message: message.trimEnd() + place }
  const directive = level === 'error' ? VIOLATION.exec(message)?.[1] : undefined
  // Only this policy sends reports. That of the page around the app does not, nor does one that the app sets itself.
  if (directive && policy.split('; ').includes(directive)) return undefined
  if (directive === `frame-src ${origin}`) return refused(`Navigation to ${message.split("'")[1] || 'another page'}`)
  if (directive || (level !== 'info' && REFUSED_BY_BROWSER.test(message))) return { kind: 'blocked', message }
  return { kind: 'console', message: `[${level}] ${message}` }
}

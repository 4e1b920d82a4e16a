/** An app's Content Security Policy, and what its violations mean. */
import type { AppNote, Csp } from '@shared/apps'
import { stringAt } from '@shared/json/text'

/** Reports are caught before they leave. */
export const REPORT_URL = 'https://reports.invalid/'

export function policyOf({ connectDomains, resourceDomains, frameDomains, baseUriDomains }: Csp): string {
  const directives = {
    'default-src': [],
    'script-src': ["'self'", "'unsafe-inline'", ...resourceDomains],
    'style-src': ["'self'", "'unsafe-inline'", ...resourceDomains],
    'img-src': ["'self'", 'data:', ...resourceDomains],
    'media-src': ["'self'", 'data:', ...resourceDomains],
    'font-src': ["'self'", ...resourceDomains],
    'connect-src': connectDomains,
    'frame-src': frameDomains,
    'base-uri': ["'self'", ...baseUriDomains],
    'form-action': [],
    'report-uri': [REPORT_URL],
  }
  // A bare host takes the scheme of the page, which is no web scheme here.
  const withScheme = (source: string): string => (/^'|^data:|:\/\//.test(source) ? source : `https://${source}`)
  return Object.entries<string[]>(directives)
    .map(([name, sources]) => `${name} ${sources.map(withScheme).join(' ') || "'none'"}`)
    .join('; ')
}

const LISTS: Array<[RegExp, keyof Csp]> = [
  [/^connect/, 'connectDomains'],
  [/^frame/, 'frameDomains'],
  [/^base/, 'baseUriDomains'],
  [/^(?:script|style|img|media|font|worker)/, 'resourceDomains'],
]

export function noteOfReport(report: string): AppNote {
  const blocked = stringAt(report, 'csp-report', 'blocked-uri') ?? ''
  const directive = stringAt(report, 'csp-report', 'effective-directive') ?? ''
  // The official SDK's validator tries eval in every app. An app that needs it throws an error too.
  if (blocked === 'eval')
    return { kind: 'console', message: 'eval was refused, as by any host. Some libraries only try it.' }
  const list = LISTS.find(([pattern]) => pattern.test(directive))?.[1]
  const message = `${blocked.slice(0, 500) || 'A request'} was blocked by ${directive}.`
  return list && /^(?:https?|wss?):\/\//.test(blocked) && URL.canParse(blocked)
    ? { kind: 'blocked', message, entry: `"${list}": ["${new URL(blocked).origin}"]` }
    : { kind: 'blocked', message: `${message} No entry can allow that.` }
}

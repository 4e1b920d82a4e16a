/** Holds the addresses in an app's page against the CSP that a host makes from its resource. */
import { createRequire } from 'node:module'
import { type Csp, CSP_LISTS } from '@shared/apps'
import { messageOf } from '@shared/errors'
import { installedPath } from '../../util/paths'
import { withTimeLimit } from '../../util/time-limit'
import type { Address } from './address'
import type { PageAddresses } from './read'

const READING_MS = 10_000
/** By the scheme of a source, the schemes that CSP lets it stand for. */
const SCHEMES: Record<string, string[]> = {
  http: ['http', 'https'],
  https: ['https'],
  ws: ['ws', 'wss', 'http', 'https'],
  wss: ['wss', 'https'],
}
const SOURCE = /^(?:(\w+):\/\/)?(\[[^\]]+\]|[^:/]+)(?::([^/]+))?(\/.*)?$/

/** A source with no scheme has that of the page, which a host serves over HTTPS. */
function allows(source: string, { url: href, isPrefix }: Address): boolean {
  const [, scheme = 'https', host = '', port, path = '/'] = SOURCE.exec(source) ?? []
  const url = new URL(href)
  if (!SCHEMES[scheme.toLowerCase()]?.includes(url.protocol.slice(0, -1))) return false
  const name = host.toLowerCase()
  if (name.startsWith('*.') ? !url.hostname.endsWith(name.slice(1)) : url.hostname !== name) return false
  const usualPorts = ['https:', 'wss:'].includes(url.protocol) ? ['443', '80'] : ['80']
  const ports = url.port === '' ? [undefined, ...usualPorts] : [url.port]
  if (port !== '*' && !ports.includes(port)) return false
  if (isPrefix && path.startsWith(url.pathname)) return true
  return path.endsWith('/') ? url.pathname.startsWith(path) : url.pathname === path
}

/** The window reads a page again each time that it runs the app. */
let latest: { html: string; page: PageAddresses } | undefined

/** The parsers take long to load, and most servers have no app, so they are in a file of their own. */
function read(html: string): PageAddresses {
  if (latest?.html === html) return latest.page
  const reader = createRequire(import.meta.url)(installedPath('out/main/app-page.cjs')) as typeof import('./read')
  try {
    latest = {
      html,
      page: withTimeLimit(READING_MS, 'It takes too long to parse.', () => reader.addressesInPage(html)),
    }
    return latest.page
  } catch (error) {
    return { addresses: [], problem: messageOf(error) }
  }
}

export interface Undeclared {
  /** The first address that a host would block. */
  first?: string
  /** What the CSP lacks, each in the form `"resourceDomains": ["https://cdn.example.com"]`. */
  entries: string[]
  /** Why not all of the page was read. */
  problem?: string
}

export const siblingOf = (html: string): string | undefined => read(html).sibling

export function undeclaredIn(html: string, csp: Csp): Undeclared {
  const { addresses, problem } = read(html)
  const blocked = addresses.filter((address) => !csp[address.list].some((source) => allows(source, address)))
  const entries = CSP_LISTS.flatMap((list) => {
    const origins = new Set(blocked.filter((address) => address.list === list).map(({ url }) => new URL(url).origin))
    return origins.size > 0 ? `"${list}": ${JSON.stringify([...origins])}` : []
  })
  return { first: blocked[0]?.url.replace(/[?#].*/, ''), entries, problem }
}

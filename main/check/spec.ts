import { isRevision, MODERN_REVISION, NEWEST_LEGACY_REVISION } from '@shared/revisions'

/** Each section's address, by the revision from which it stands there. */
const SECTIONS = {
  stdio: { '2024-11-05': 'basic/transports#stdio', [MODERN_REVISION]: 'basic/transports/stdio#receiving-messages' },
  transports: { '2024-11-05': 'basic/transports' },
  http: {
    '2024-11-05': 'basic/transports#http-with-sse',
    '2025-03-26': 'basic/transports#sending-messages-to-the-server',
    [MODERN_REVISION]: 'basic/transports/streamable-http#sending-messages',
  },
  listening: {
    '2024-11-05': 'basic/transports#http-with-sse',
    '2025-03-26': 'basic/transports#listening-for-messages-from-the-server',
  },
  dialect: { '2024-11-05': 'server/tools#tool', '2025-11-25': 'basic#json-schema-usage' },
  httpSecurity: {
    '2024-11-05': 'basic/transports#security-warning',
    [MODERN_REVISION]: 'basic/transports/streamable-http#security--endpoint',
  },
  requests: { '2024-11-05': 'basic/messages#requests', '2025-03-26': 'basic#requests' },
  responses: { '2024-11-05': 'basic/messages#responses', '2025-03-26': 'basic#responses' },
  lifecycle: { '2024-11-05': 'basic/lifecycle#initialization', [MODERN_REVISION]: 'basic/patterns/mrtr' },
  capabilities: { '2024-11-05': 'basic/lifecycle#capability-negotiation', [MODERN_REVISION]: 'basic#_meta' },
  schema: { '2024-11-05': 'basic#schema' },
  progress: {
    '2024-11-05': 'basic/utilities/progress#behavior-requirements',
    [MODERN_REVISION]: 'basic/patterns/progress#behavior-requirements',
  },
  pagination: { '2024-11-05': 'server/utilities/pagination#implementation-guidelines' },
  logging: { '2024-11-05': 'server/utilities/logging#security' },
  tool: { '2024-11-05': 'server/tools#tool' },
  toolNames: { '2024-11-05': 'server/tools#tool', '2025-11-25': 'server/tools#tool-names' },
  toolErrors: { '2024-11-05': 'server/tools#error-handling' },
  outputSchema: { '2024-11-05': 'server/tools#tool-result', '2025-06-18': 'server/tools#output-schema' },
  authorization: { '2025-03-26': 'basic/authorization' },
  toolSecurity: { '2024-11-05': 'server/tools#security-considerations' },
}

const APPS = 'https://github.com/modelcontextprotocol/ext-apps/blob/main/specification/2026-01-26/apps.mdx'

export type Section = keyof typeof SECTIONS | 'apps'

export function linkTo(section: Section, given: string | undefined): string {
  if (section === 'apps') return APPS
  const places = Object.entries(SECTIONS[section])
  // A revision that does not have the section yet is given the link of a later one.
  const revision = isRevision(given) && places.some(([since]) => since <= given) ? given : NEWEST_LEGACY_REVISION
  const [, place] = places.findLast(([since]) => since <= revision) ?? []
  return `https://modelcontextprotocol.io/specification/${revision}/${place}`
}

/** MCP Apps: the page that a tool names, and what it did while it ran. */
import { APP_MIME_TYPE, type AppNote, appUriOf } from '@shared/apps'
import { elements, type JsonText, member, stringAt } from '@shared/json/text'
import { type AppResource, appResourceIn, contentIn } from '../../protocol/app-resource'
import { misplacedIn } from '../app-page/misplaced'
import { siblingOf, undeclaredIn } from '../app-page/undeclared'
import type { Answered, Check, Hit } from '../check'
import type { SessionState } from '../session-state'

const MOST_LISTED = 1000

/** The entries of pages in each session's `resources/list`, by address. Hosts fall back on their `_meta`. */
const listedPages = new WeakMap<SessionState, Map<string, JsonText>>()

function listedIn({ request, result = '' }: Answered, state: SessionState): Map<string, JsonText> {
  const listed = listedPages.get(state) ?? new Map<string, JsonText>()
  listedPages.set(state, listed)
  if (request.method !== 'resources/list' || !result.includes('ui:')) return listed
  for (const entry of elements(member(result, 'resources'))) {
    const uri = stringAt(entry, 'uri')
    if (uri?.startsWith('ui://') && (listed.size < MOST_LISTED || listed.has(uri))) listed.set(uri, entry)
  }
  return listed
}

type Page = AppResource & { uri: string; listed: JsonText | undefined }

/** With `state`, it must be given every answer, since it takes note of the lists. */
function pageIn(answered: Answered, state?: SessionState): Page | undefined {
  const { request, result = '', isSuccess } = answered
  const entries = state && listedIn(answered, state)
  const uri = stringAt(request.links?.uri)
  if (request.method !== 'resources/read' || !uri?.startsWith('ui://') || !isSuccess) return undefined
  const listed = entries?.get(uri)
  return { ...appResourceIn(result, uri, listed), uri, listed }
}

function undeclaredOrigins({ uri, html, csp, hasRightType, refused: [entry] }: Page): Hit {
  const { first, entries = [], problem } = html && hasRightType ? undeclaredIn(html, csp) : {}
  const faults = [
    entry && `${uri} declares ${entry}, which is not an origin.`,
    first && `${uri} uses ${first.slice(0, 150)}, which its CSP does not allow. It needs ${entries.join(', ')}.`,
  ].filter(Boolean)
  if (faults.length > 0) return { subject: uri, message: faults.join(' ') }
  return (
    problem && { subject: uri, severity: 'note', message: `Not all of ${uri} was searched for origins. ${problem}` }
  )
}

function noted(kind: AppNote['kind']): Check['event'] {
  return (event) =>
    event.event === 'app-note' && event.kind === kind && { subject: event.message.slice(0, 80), message: event.message }
}

export const APP_CHECKS: Check[] = [
  {
    name: 'app-resource-missing',
    needs: 'tool',
    severity: 'error',
    section: 'apps',
    consequence: 'Hosts show no app for the tool.',
    fix: 'Serve the page under the ui:// address that the tool names in _meta.ui.resourceUri.',
    tool: ({ name, json }) =>
      json.includes('resourceUri') &&
      appUriOf(json)?.startsWith('ui://') === false &&
      `${name} names ${appUriOf(json)} as its app, which does not begin with ui://.`,
    answer: (answered, { tools }) => {
      const { request, error } = answered
      const uri = stringAt(request.links?.uri)
      if (request.method !== 'resources/read' || !uri?.startsWith('ui://')) return undefined
      const tool = [...tools.values()].find(({ json }) => appUriOf(json) === uri)
      const page = pageIn(answered)
      const problem = error
        ? `cannot be read: ${stringAt(error, 'message')}`
        : page && page.html === undefined && 'has no text and no blob.'
      return tool && problem && { subject: uri, message: `${uri}, the app of ${tool.name}, ${problem}` }
    },
  },
  {
    name: 'app-mime-type',
    needs: 'tool',
    severity: 'error',
    section: 'apps',
    consequence: 'Hosts do not run the page.',
    fix: `Give the content the mimeType ${APP_MIME_TYPE}.`,
    answer: (answered, { tools }) => {
      const page = pageIn(answered)
      if (page?.html === undefined || page.hasRightType) return undefined
      const isUsed = [...tools.values()].some(({ json }) => appUriOf(json) === page.uri)
      return isUsed && { subject: page.uri, message: `${page.uri} has the MIME type ${page.mimeType ?? '(none)'}.` }
    },
  },
  {
    name: 'app-domain-undeclared',
    needs: 'tool',
    severity: 'warning',
    section: 'apps',
    consequence: 'Hosts block the request.',
    fix: 'Declare each origin that the app reaches in _meta.ui.csp of its resource, in the form https://api.example.com.',
    event: (event) => {
      if (event.event !== 'app-note' || event.kind !== 'blocked' || !event.entry) return undefined
      return { subject: event.entry, message: `${event.message} It needs ${event.entry}.` }
    },
    answer: (answered, state) => {
      const page = pageIn(answered, state)
      return page && undeclaredOrigins(page)
    },
  },
  {
    name: 'app-page-incomplete',
    needs: 'tool',
    severity: 'warning',
    section: 'apps',
    consequence: 'A host gets only this one text, and no files beside it, so the app is blank.',
    fix: 'Send the HTML itself, bundled into one file with its scripts and styles. Or load them from a declared origin.',
    answer: (answered) => {
      const { uri, html, hasRightType } = pageIn(answered) ?? {}
      if (html === undefined || !hasRightType) return undefined
      if (/^[^\s<]{1,300}\.html?$/.test(html.trim()))
        return { subject: uri, message: `${uri} holds the name of a file, ${html.trim()}, and not its HTML.` }
      const sibling = siblingOf(html)
      return sibling && { subject: uri, message: `${uri} loads ${sibling.slice(0, 150)}, an address with no origin.` }
    },
  },
  {
    name: 'app-meta-misplaced',
    needs: 'tool',
    severity: 'warning',
    section: 'apps',
    consequence: 'Hosts do not read it there, so they block the app’s requests or withhold the permission.',
    fix: 'Put csp and permissions in _meta.ui of the content that resources/read gives, as in {"csp": {"connectDomains": […], "resourceDomains": […]}, "permissions": {"camera": {}}}.',
    answer: (answered, state) => {
      const { result = '' } = answered
      const page = pageIn(answered, state)
      if (!page?.hasRightType) return undefined
      const tools = [...state.tools.values()].filter(({ json }) => appUriOf(json) === page.uri)
      const faults = misplacedIn(page.meta, [
        ...tools.map(({ name, json }): [string, JsonText] => [`the tool ${name}`, json]),
        ['the content', contentIn(result, page.uri)],
        ['the result', result],
        ['its entry in resources/list', page.listed],
      ])
      return (
        faults.length > 0 && { subject: page.uri, message: `Hosts miss a setting of ${page.uri}. ${faults.join(' ')}` }
      )
    },
  },
  {
    name: 'app-handshake-missing',
    severity: 'error',
    section: 'apps',
    consequence: 'The app is never given the tool’s input or its result.',
    fix: 'Send ui/initialize to window.parent, and then ui/notifications/initialized. In the SDK, call app.connect().',
    event: noted('silent'),
  },
  {
    name: 'app-message-invalid',
    severity: 'error',
    section: 'apps',
    consequence: 'Hosts drop the message, or answer it with an error.',
    fix: 'Post only JSON-RPC objects that fit the extension’s schema.',
    event: noted('invalid'),
  },
  {
    name: 'app-error',
    severity: 'warning',
    section: 'apps',
    consequence: 'The user may see an app that is blank or does nothing.',
    fix: 'Open DevTools on the app, and do again what led to it.',
    event: noted('error'),
  },
  {
    name: 'app-tool-hidden',
    severity: 'warning',
    section: 'apps',
    consequence: 'Hosts refuse the call.',
    fix: 'List the tool, and put "app" in its _meta.ui.visibility.',
    event: noted('refused'),
  },
]

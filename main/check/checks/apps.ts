/** MCP Apps: the page that a tool names, and what it did while it ran. */
import { APP_MIME_TYPE, type AppNote, appUriOf } from '@shared/apps'
import { stringAt } from '@shared/json/text'
import { type AppResource, appResourceIn } from '../../protocol/app-resource'
import type { Answered, Check } from '../check'

function pageIn({ request, result = '', isSuccess }: Answered): (AppResource & { uri: string }) | undefined {
  const uri = stringAt(request.links?.uri)
  if (request.method !== 'resources/read' || !uri?.startsWith('ui://') || !isSuccess) return undefined
  return { ...appResourceIn(result, uri), uri }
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
    severity: 'warning',
    section: 'apps',
    consequence: 'Hosts block the request.',
    fix: 'Declare each origin that the app reaches in _meta.ui.csp of its resource, in the form https://api.example.com.',
    event: (event) => {
      if (event.event !== 'app-note' || event.kind !== 'blocked' || !event.entry) return undefined
      return { subject: event.entry, message: `${event.message} It needs ${event.entry}.` }
    },
    answer: (answered) => {
      const { uri, refused: [entry] = [] } = pageIn(answered) ?? {}
      return entry && { subject: uri, message: `${uri} declares ${entry}, which is not an origin.` }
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

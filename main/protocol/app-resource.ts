/** An app's page, as a `resources/read` result gives it. */
import { APP_MIME_TYPE, type Csp, CSP_LISTS } from '@shared/apps'
import { elements, type JsonText, member, stringAt } from '@shared/json/text'

/** An origin, with a wildcard for subdomains at most, and perhaps a path. Anything else could widen the policy. */
const SOURCE =
  /^(?:(?:https?|wss?):\/\/)?(?:(?:\*\.)?[a-z\d-]+(?:\.[a-z\d-]+)*|\[[\da-f:]+\])(?::(?:\d{1,5}|\*))?(?:\/[\w./~%@-]*)?$/i

export interface AppResource {
  html: string | undefined
  mimeType: string | undefined
  hasRightType: boolean
  /** The resource's `_meta.ui`. */
  meta: JsonText | undefined
  csp: Csp
  /** The declared entries that are not origins, and so are not in `csp`. */
  refused: string[]
}

export function contentIn(result: JsonText, uri: string): JsonText | undefined {
  const contents = elements(member(result, 'contents'))
  return contents.find((item) => stringAt(item, 'uri') === uri) ?? contents[0]
}

/** `listed` is the resource's entry in `resources/list`, whose `_meta` counts when the content has none. */
export function appResourceIn(result: JsonText, uri: string, listed?: JsonText): AppResource {
  const content = contentIn(result, uri)
  const blob = stringAt(content, 'blob')
  const mimeType = stringAt(content, 'mimeType')
  const meta = member(content, '_meta', 'ui') ?? member(listed, '_meta', 'ui')
  const refused: string[] = []
  const csp: Csp = { connectDomains: [], resourceDomains: [], frameDomains: [], baseUriDomains: [] }
  for (const list of CSP_LISTS) {
    const given = member(meta, 'csp', list)
    if (given !== undefined && given[0] !== '[') refused.push(`${given} as ${list}`)
    for (const entry of elements(given)) {
      const source = stringAt(entry) ?? ''
      if (source.length < 2000 && SOURCE.test(source)) csp[list].push(source)
      else refused.push(`${entry} in ${list}`)
    }
  }
  return {
    html: stringAt(content, 'text') ?? (blob && Buffer.from(blob, 'base64').toString()),
    mimeType,
    hasRightType: mimeType?.replace(/[\s"]/g, '').toLowerCase().split(';').slice(0, 2).join(';') === APP_MIME_TYPE,
    meta,
    csp,
    refused,
  }
}

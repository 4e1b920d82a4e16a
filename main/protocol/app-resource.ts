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
  /** Its `_meta.ui`. */
  meta: JsonText | undefined
  csp: Csp
  /** What it declared that is no origin, and so is not in `csp`. */
  refused: string[]
}

/** `listed` is the resource's entry in `resources/list`, whose `_meta` counts when the content has none. */
export function appResourceIn(result: JsonText, uri: string, listed?: JsonText): AppResource {
  const contents = elements(member(result, 'contents'))
  const content = contents.find((item) => stringAt(item, 'uri') === uri) ?? contents[0]
  const [blob, mimeType] = [stringAt(content, 'blob'), stringAt(content, 'mimeType')]
  const meta = member(content, '_meta', 'ui') ?? member(listed, '_meta', 'ui')
  const refused: string[] = []
  const sourcesOf = (list: string): string[] => {
    const given = member(meta, 'csp', list)
    if (given !== undefined && given[0] !== '[') refused.push(`${given} as ${list}`)
    return elements(given).flatMap((entry) => {
      const source = stringAt(entry) ?? ''
      return source.length < 2000 && SOURCE.test(source) ? source : (refused.push(`${entry} in ${list}`), [])
    })
  }
  return {
    html: stringAt(content, 'text') ?? (blob && Buffer.from(blob, 'base64').toString()),
    mimeType,
    hasRightType: mimeType?.replace(/[\s"]/g, '').toLowerCase().split(';').slice(0, 2).join(';') === APP_MIME_TYPE,
    meta,
    csp: Object.fromEntries(CSP_LISTS.map((list) => [list, sourcesOf(list)])) as Csp,
    refused,
  }
}

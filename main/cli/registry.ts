import { countOf, oneLine } from '@shared/format'
import { prettyJson } from '@shared/json/format'
import { OFFICIAL_REGISTRY, type RegistryServer } from '@shared/registry'
import { readSettings } from '../config/settings'
import { searchRegistry } from '../registry/registry'
import { EXIT, type ExitCode, print, say } from './output'

const MOST_PAGES = 200

export const registryAddress = async (given: string | undefined): Promise<string> =>
  given ?? (await readSettings()).registry ?? OFFICIAL_REGISTRY

export async function registry(
  words: string[],
  options: { registry?: string; limit: number; json?: boolean },
): Promise<ExitCode> {
  const address = await registryAddress(options.registry)
  const found: RegistryServer[] = []
  let cursor: string | undefined
  for (let page = 0; page < MOST_PAGES; page++) {
    const { servers, nextCursor } = await searchRegistry(address, words.join(' '), cursor)
    found.push(...servers)
    cursor = nextCursor
    if (!cursor || found.length >= options.limit) break
  }
  const shown = found.slice(0, options.limit)
  const listed = `{"servers":[${shown.map(({ json }) => json).join(',')}]}`
  await print(options.json ? `${prettyJson(listed)}\n` : shown.map(lineOf))
  if (cursor && found.length < options.limit) {
    say(`The search was stopped at the limit of ${MOST_PAGES} pages, with ${countOf(found.length, 'server')} found.`)
    return EXIT.failed
  }
  const more = cursor || found.length > shown.length ? ', and there are more' : ''
  if (shown.length === 0) say('No server matches.')
  else say(`${countOf(shown.length, 'server')}${more}. To add one: wirescope import --from-registry NAME`)
  return EXIT.fine
}

const lineOf = ({ name, version, status, description }: RegistryServer): string =>
  `${oneLine([name, version, status && `(${status})`, description].filter(Boolean).join('  '), 240)}\n`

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
  let [cursor, pages]: [string | undefined, number] = [undefined, 0]
  do {
    const { servers, nextCursor } = await searchRegistry(address, words.join(' '), cursor)
    found.push(...servers)
    cursor = nextCursor
  } while (cursor && found.length < options.limit && ++pages < MOST_PAGES)
  const shown = found.slice(0, options.limit)
  if (options.json) await print(`${prettyJson(`{"servers":[${shown.map(({ json }) => json).join(',')}]}`)}\n`)
  for (const { name, version, status, description } of options.json ? [] : shown)
    await print(`${oneLine([name, version, status && `(${status})`, description].filter(Boolean).join('  '), 240)}\n`)
  const more = cursor || found.length > shown.length ? ', and there are more' : ''
  say(
    shown.length === 0
      ? 'No server matches.'
      : `${countOf(shown.length, 'server')}${more}. To add one: wirescope import --from-registry NAME`,
  )
  return EXIT.fine
}

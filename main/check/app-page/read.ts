/** Reads the addresses out of an app's page. Nothing in the page is run or fetched. */
import { type DefaultTreeAdapterTypes, parse } from 'parse5'
import { messageOf } from '@shared/errors'
import { member, members, stringAt } from '@shared/json/text'
import type { Address } from './address'
import { addressesInScript } from './script'
import { addressesInStyle } from './style'

type Element = DefaultTreeAdapterTypes.Element

export interface PageAddresses {
  /** Each has a scheme and a host. */
  addresses: Address[]
  /** The first script or style sheet that the page expects to find beside itself. */
  sibling?: string
  /** Why a script could not be read. */
  problem?: string
}

/** By element, the attributes whose address is loaded. A link or a form is followed only on a click, by the host. */
const LOADED = new Map([
  ['img', ['src', 'srcset']],
  ['source', ['src', 'srcset']],
  ['video', ['src', 'poster']],
  ['audio', ['src']],
  ['track', ['src']],
  ['image', ['href']],
  ['feImage', ['href']],
])
const CLASSIC_SCRIPT = /^(?:|(?:text|application)\/(?:x-)?(?:java|ecma)script)$/
/** The sandbox gives a page an origin that nobody can declare. */
const OWN_PAGE = new URL('https://app.invalid/')

const resource = (url: string): Address => ({ url, list: 'resourceDomains' })

const attributeOf = ({ attrs }: Element, wanted: string): string | undefined =>
  attrs.find(({ name }) => name === wanted)?.value

const textOf = ({ childNodes }: Element): string =>
  childNodes.map((node) => ('value' in node ? node.value : '')).join('')

/** In the order of the page. What is inside a template or a comment is left out, since it loads nothing. */
function elementsIn(html: string): Element[] {
  const found: Element[] = []
  const pending = parse(html).childNodes.toReversed()
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (!('tagName' in node)) continue
    found.push(node)
    for (const child of node.childNodes.toReversed()) pending.push(child)
  }
  return found
}

/** An address may hold commas, so a candidate ends only at a comma after white space or at its very end. */
const candidatesIn = (srcset: string): string[] =>
  Array.from(srcset.matchAll(/([^\s,]\S*)(?:(?<=,)|[^,]*)/g), ([, url = '']) => url.replace(/,$/, ''))

function mappedIn(importMap: string): Address[] {
  const maps = [member(importMap, 'imports'), ...members(member(importMap, 'scopes')).map(([, map]) => map)]
  const urls = maps.flatMap((map) => members(map).flatMap(([, url]) => stringAt(url) ?? []))
  return urls.map((url) => ({ ...resource(url), isPrefix: url.endsWith('/') }))
}

function addressesOfScript(script: Element): Address[] {
  const type = attributeOf(script, 'type')?.trim().toLowerCase() ?? ''
  if (type === 'importmap') return mappedIn(textOf(script).trim())
  const isClassic = CLASSIC_SCRIPT.test(type) && attributeOf(script, 'nomodule') === undefined
  if (!isClassic && type !== 'module') return []
  const url = attributeOf(script, 'src') ?? attributeOf(script, 'href')
  return url === undefined ? addressesInScript(textOf(script), !isClassic) : [resource(url)]
}

function addressesOfLink(link: Element): Address[] {
  const relations = attributeOf(link, 'rel')?.toLowerCase().split(/\s+/) ?? []
  if (!['stylesheet', 'preload', 'modulepreload'].some((relation) => relations.includes(relation))) return []
  const list = attributeOf(link, 'as') === 'fetch' ? 'connectDomains' : 'resourceDomains'
  return [{ url: attributeOf(link, 'href') ?? '', list }]
}

function addressesOf(element: Element): Address[] {
  const attribute = (name: string): string => attributeOf(element, name) ?? ''
  switch (element.tagName) {
    case 'script':
      return addressesOfScript(element)
    case 'style':
      return addressesInStyle(textOf(element))
    case 'link':
      return addressesOfLink(element)
    case 'iframe':
    case 'frame':
      // A frame that is written in place has the policy of its page.
      if (attribute('srcdoc')) return elementsIn(attribute('srcdoc')).flatMap(addressesOf)
      return [{ url: attribute('src'), list: 'frameDomains' }]
    case 'input':
      return attribute('type').toLowerCase() === 'image' ? [resource(attribute('src'))] : []
    default:
      return (LOADED.get(element.tagName) ?? [])
        .flatMap((name) => (name === 'srcset' ? candidatesIn(attribute(name)) : attribute(name)))
        .map(resource)
  }
}

function addressesInAttributes({ attrs }: Element): Address[] {
  return attrs.flatMap(({ name, value }) => {
    if (name === 'style') return addressesInStyle(value)
    return /^on[a-z]+$/.test(name) ? addressesInScript(value, false) : []
  })
}

function resolved(address: Address, base: URL): Address[] {
  const text = address.url.trim()
  const url = text === '' || text.startsWith('#') ? null : URL.parse(text, base.href)
  const isElsewhere = url && /^(?:https?|wss?):$/.test(url.protocol) && url.host !== OWN_PAGE.host
  return isElsewhere ? [{ ...address, url: url.href }] : []
}

function siblingIn(elements: Element[], base: URL): string | undefined {
  const loaded = elements.flatMap((element) => {
    if (element.tagName === 'link') return addressesOfLink(element).map(({ url }) => url)
    return element.tagName === 'script' ? (attributeOf(element, 'src') ?? []) : []
  })
  return loaded.find((url) => url.trim() !== '' && URL.parse(url, base.href)?.host === OWN_PAGE.host)
}

export function addressesInPage(html: string): PageAddresses {
  const elements = elementsIn(html)
  const href = elements.flatMap((element) =>
    element.tagName === 'base' ? (attributeOf(element, 'href') ?? []) : [],
  )[0]
  const bases = resolved({ url: href ?? '', list: 'baseUriDomains' }, OWN_PAGE)
  const base = bases[0] ? new URL(bases[0].url) : OWN_PAGE
  let problem: string | undefined
  const written = elements.flatMap((element) => {
    try {
      return [...addressesOf(element), ...addressesInAttributes(element)]
    } catch (error) {
      problem ??= `A script in it cannot be parsed: ${messageOf(error)}`
      return []
    }
  })
  return {
    addresses: [...bases, ...written.flatMap((address) => resolved(address, base))],
    sibling: siblingIn(elements, base),
    problem,
  }
}

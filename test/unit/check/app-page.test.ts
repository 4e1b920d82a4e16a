import { expect } from 'vitest'
import { APP_MIME_TYPE } from '@shared/apps'
import { addressesInPage } from '@main/check/app-page/read'
import { Checker } from '@main/check/checker'
import { SessionIndex } from '@main/session/session-index'
import { fixture } from '../../support'
import { onNode, test } from '../box'
import { atHost, LOADING, MENTIONING } from './app-pages'

const uri = 'ui://a'
const exchange = (id, method, params, result) => [
  { t: id, from: 'client', msg: { jsonrpc: '2.0', id, method, params } },
  { t: id, from: 'server', msg: { jsonrpc: '2.0', id, result } },
]

/** The messages of the findings about an app with this content, tool, entry in the list and result. */
async function faultsOf(box, { content, tool, listed, result }) {
  const definition = { name: 't', description: 'T.', inputSchema: { type: 'object' } }
  const contents = [{ uri, mimeType: APP_MIME_TYPE, text: '<p>', ...content }]
  const lines = [
    { wirescope: 1, startedAt: '2026-01-01T00:00:00Z', server: { name: 's', transport: 'stdio' } },
    ...exchange(1, 'tools/list', {}, { tools: [{ ...definition, _meta: { ui: { resourceUri: uri, ...tool } } }] }),
    ...exchange(2, 'resources/list', {}, { resources: [{ uri, name: 'a', ...listed }] }),
    ...exchange(3, 'resources/read', { uri }, { contents, ...result }),
  ]
  using index = new SessionIndex(box.write('s.jsonl', lines.map((line) => `${JSON.stringify(line)}\n`).join('')))
  const checker = new Checker(index)
  index.observer = checker
  await index.readAll()
  return checker.report().findings.flatMap(({ rule, message }) => (rule.startsWith('app-') ? message : []))
}

const page = (text, csp) => ({ content: { text, _meta: { ui: { csp } } } })

test.for(LOADING)('%s needs %s, and no other list will do', async ([piece, list], { box }) => {
  const text = atHost(piece, 'cdn.example.test')
  const sources = ['https://cdn.example.test', 'wss://cdn.example.test']
  const others = { resourceDomains: sources, connectDomains: sources, frameDomains: sources, [list]: [] }
  expect(await faultsOf(box, page(text, others))).toEqual([expect.stringContaining(`It needs "${list}": ["`)])
  expect(await faultsOf(box, page(text, { [list]: sources }))).toEqual([])
})

test.for(MENTIONING)('%s loads nothing', (piece) => {
  expect(addressesInPage(atHost(piece, 'cdn.example.test'))).toEqual({ addresses: [] })
})

test.for([
  ['https://*.a.test', 'https://x.y.a.test/', true],
  ['https://*.a.test', 'https://a.test/', false],
  ['https://*.a.test', 'https://xa.test/', false],
  ['A.test', '//a.test/x', true],
  ['a.test', 'http://a.test/', false],
  ['http://a.test', 'https://a.test/', true],
  ['https://a.test', 'wss://a.test/', false],
  ['https://a.test', 'https://a.test:8443/', false],
  ['https://a.test:443', 'https://a.test/', true],
  ['http://localhost:*', 'http://localhost:5173/', true],
  ['https://a.test/v1/', 'https://a.test/v1/x', true],
  ['https://a.test/v1/', 'https://a.test/v2/x', false],
  ['https://a.test/v1', 'https://a.test/v1/x', false],
])('that %s allows %s is %s', async ([source, url, isAllowed], { box }) => {
  const faults = await faultsOf(box, page(`<script>fetch("${url}")</script>`, { connectDomains: [source] }))
  expect(faults).toHaveLength(isAllowed ? 0 : 1)
})

test('a base needs its own entry, and moves relative addresses to its origin', async ({ box }) => {
  const text = '<base href="https://a.test/app/"><img src="a.png"><p style="fill:url(#b)">'
  expect(await faultsOf(box, page(text))).toEqual([
    expect.stringContaining('"resourceDomains": ["https://a.test"], "baseUriDomains": ["https://a.test"]'),
  ])
  expect(await faultsOf(box, page('<img src="a.png">'))).toEqual([])
})

test('the CSP in the list counts when the content has none, and a blob is read too', async ({ box }) => {
  const content = { text: undefined, blob: btoa('<img src="https://a.test/a.png">') }
  const listed = { _meta: { ui: { csp: { resourceDomains: ['https://a.test'] } } } }
  expect(await faultsOf(box, { content })).toHaveLength(1)
  expect(await faultsOf(box, { content, listed })).toEqual([])
})

test('a script that cannot be parsed is said to be so, and the rest of the page is still read', async ({ box }) => {
  const broken = `<script>fetch(${'('.repeat(100_000)}</script>`
  expect(await faultsOf(box, page(broken))).toEqual([expect.stringContaining('cannot be parsed')])
  expect(await faultsOf(box, page(`${broken}<img src=https://a.test>`))).toEqual([expect.stringContaining('needs')])
})

const csp = { connectDomains: ['https://a.test'] }
const ui = (settings) => ({ content: { _meta: { ui: settings } } })

test.for([
  [{ tool: { csp } }, 'CSP is in _meta.ui.csp of the tool t'],
  [{ tool: { permissions: { camera: {} } } }, 'permissions are in _meta.ui.permissions of the tool t'],
  [{ content: { _meta: { 'ui/csp': csp } } }, '_meta["ui/csp"] of the content'],
  [{ content: { _meta: { 'openai/widgetCSP': csp } } }, 'openai/widgetCSP'],
  [{ content: { meta: { ui: { csp } } } }, 'in meta.ui.csp of the content'],
  [{ result: { _meta: { ui: { csp } } } }, 'of the result'],
  [{ ...ui({ prefersBorder: true }), listed: { _meta: { ui: { csp } } } }, 'its entry in resources/list'],
  [ui(csp), '_meta.ui.connectDomains'],
  [ui({ csp: { connect_domains: csp.connectDomains } }), 'where hosts read "connectDomains"'],
  [ui({ csp: { 'script-src': csp.connectDomains } }), 'where hosts read "resourceDomains"'],
  [ui({ csp: 'connect-src https://a.test' }), 'not an object'],
  [ui({ permissions: ['camera'] }), 'not an object'],
  [ui({ permissions: { 'clipboard-write': {} } }), 'where hosts read "clipboardWrite"'],
])('%j is where hosts do not read it', async ([app, words], { box }) => {
  expect(await faultsOf(box, app)).toEqual([expect.stringContaining(words)])
})

test.for([
  { ...ui({ csp }), tool: { csp } },
  { content: { _meta: { ui: { csp }, 'openai/widgetCSP': csp } } },
  { tool: { csp: { connectDomains: [] }, permissions: ['orders:read'] } },
  ui({ csp: { ...csp, redirectDomains: ['https://b.test'] } }),
])('%j loses nothing', async (app, { box }) => {
  expect(await faultsOf(box, app)).toEqual([])
})

test('check sees the app of a server that offers it only to a client that can show it', async ({ box }) => {
  const target = onNode(fixture('page-server.mjs'), box.write('page.html', '<img src="https://a.test/a.png">'))
  const { findings } = JSON.parse((await box.cli(['check', '--json', ...target])).stdout)
  expect(findings.map(({ rule }) => rule)).toContain('app-domain-undeclared')
})

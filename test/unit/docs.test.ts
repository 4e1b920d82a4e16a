/** The manual: its links lead somewhere, it names every command, and its first walk works as written. */
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { expect } from 'vitest'
import { CHECK_NAMES } from '@main/check/checks'
import { CAUSES } from '@main/diagnosis/causes'
import { CLI } from '../support'
import { test } from './box'

const MANUAL = readdirSync('docs', { recursive: true })
  .filter((file) => file.endsWith('.md'))
  .map((file) => join('docs', file))
const PAGES = ['README.md', 'CHANGELOG.md', ...MANUAL]
const CODE_BLOCK = /^```(\w*)\n(.*?)^```$/gms

const read = (path) => readFileSync(path, 'utf8').replaceAll('\r\n', '\n')
const proseOf = (page) => read(page).replace(CODE_BLOCK, '')

/** The anchors that GitHub makes of a page's headings. */
function anchorsOf(page) {
  return Array.from(proseOf(page).matchAll(/^#+ (.+)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  )
}

function relativeLinksOf(page) {
  const links = Array.from(proseOf(page).matchAll(/\]\(([^)\s]+)\)/g), ([, link]) => link)
  return links.filter((link) => !/^[a-z]+:/.test(link))
}

function brokenLinksOf(page) {
  return relativeLinksOf(page).filter((link) => {
    const [path, anchor] = link.split('#')
    const target = path === '' ? page : join(dirname(page), path)
    if (!existsSync(target)) return true
    return anchor !== undefined && !anchorsOf(target).includes(anchor)
  })
}

test('every relative link and anchor leads somewhere', () => {
  const broken = PAGES.flatMap((page) => brokenLinksOf(page).map((link) => `${page}: ${link}`))
  expect(broken).toEqual([])
})

test('a link to a missing page or heading is found', ({ box }) => {
  box.write('other.md', '# A host’s `--log`\n\n```sh\n# comment\n```\n')
  const good = ['other.md', 'other.md#a-hosts---log', '#here', 'https://example.com/gone']
  const bad = ['gone.md', 'other.md#comment', '#gone']
  const page = box.write('page.md', `# Here\n\n${[...good, ...bad].map((link) => `[a link](${link})`).join('\n')}`)
  expect(brokenLinksOf(page)).toEqual(bad)
})

test('the README leads to every page of the manual', () => {
  const linked = relativeLinksOf('README.md').map((link) => join(link))
  expect(MANUAL.filter((page) => !linked.includes(page))).toEqual([])
})

test('the reference has every command that the help lists', async ({ box }) => {
  const { stdout } = await box.cli(['--help'])
  const commands = Array.from(stdout.matchAll(/^ {2}([a-z][a-z-]*) /gm), ([, name]) => name)
  expect(commands).toEqual(expect.arrayContaining(['list', 'tap-config', 'doctor']))

  const [, table] = read('docs/reference/cli.md').split(/^## /m)
  const firstCells = table.match(/^\|[^|]*/gm).join('\n')
  const documented = Array.from(firstCells.matchAll(/`([a-z-]+)[^`]*`/g), ([, name]) => name)
  expect(commands.filter((name) => !documented.includes(name))).toEqual([])
})

/** A `js` block is the server, a `diff` edits it, `sh` is run, and `text` is a part of what the last command printed. */
test.skipIf(process.platform === 'win32')('the walk in Getting started works as written', async ({ box }) => {
  const launcher = box.write('bin/wirescope', `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`)
  chmodSync(launcher, 0o755)
  const env = { PATH: [dirname(launcher), dirname(process.execPath), process.env.PATH].join(delimiter) }
  let printed = ''

  for (const [, language, block] of read('docs/getting-started.md').matchAll(CODE_BLOCK)) {
    const lines = block.trimEnd().split('\n')
    expect(['js', 'diff', 'sh', 'text']).toContain(language)
    if (language === 'js') box.write('server.mjs', block)
    if (language === 'text') expect(printed).toContain(block.trimEnd())
    if (language === 'diff') {
      const [before, after] = lines.map((line) => line.slice(1))
      expect(box.read('server.mjs')).toContain(before)
      box.write('server.mjs', box.read('server.mjs').replace(before, after))
    }
    if (language !== 'sh') continue
    for (const line of lines) {
      const { code, stdout, stderr } = await box.spawn('sh', ['-c', line], { env, input: '' }).done
      expect(code, `${line}\n${stdout}${stderr}`).toBe(line.endsWith('# exits with 1') ? 1 : 0)
      printed = stdout
    }
  }
  expect(box.read('reports/tests.xml')).toContain('<testcase')
})

test('the reference lists every cause and no other, and every check', () => {
  const listed = Array.from(
    read('docs/reference/causes.md').matchAll(/^\| `([a-z]+(?:-[a-z0-9]+)+|forbidden)` /gm),
    ([, name]) => name,
  )
  expect(new Set(listed)).toEqual(new Set(CAUSES.map(({ name }) => name)))
  const checks = read('docs/reference/checks.md')
  expect(CHECK_NAMES.filter((name) => !checks.includes(`\`${name}\``))).toEqual([])
})

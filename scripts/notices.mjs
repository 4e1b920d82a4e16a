// Gathers the licence of each package that a bundle takes in, for one file that is shipped with them.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import license from 'rollup-plugin-license'
import { NOTICE_START, NOTICES_FILE } from '../shared/notices'

const OPENING =
  'Wirescope includes these packages and fonts, each under its own licence. Those of Electron and Chromium are in the files LICENSE.electron.txt and LICENSES.chromium.html, which come with Electron.\n'

/** What the bundler does not see: fonts, which style sheets import, and native modules, which are shipped beside it. */
const UNSEEN = [
  ['@fontsource-variable/inter', 'LICENSE'],
  ['@fontsource-variable/jetbrains-mono', 'LICENSE'],
  ['@napi-rs/keyring', 'LICENSE'],
  ['koffi', 'LICENSE.txt'],
  ['monaco-editor', 'LICENSE', 'ThirdPartyNotices.txt'],
]

function unseen([name, ...files]) {
  const [manifest, ...texts] = ['package.json', ...files].map((file) =>
    readFileSync(`node_modules/${name}/${file}`, 'utf8'),
  )
  return { ...JSON.parse(manifest), licenseText: texts.join('\n\n') }
}

const notices = new Map()

function write(found) {
  for (const { name, version, license: kind, licenseText, noticeText, author } of [...found, ...UNSEEN.map(unseen)]) {
    const text =
      licenseText ??
      `The package has no licence file. It names the ${kind} licence${author?.name ? `, and its author, ${author.name}` : ''}.`
    notices.set(`${name} ${version} (${kind})`, [text, noticeText].filter(Boolean).join('\n\n'))
  }
  const titles = [...notices.keys()].sort((a, b) => a.replace('@', '').localeCompare(b.replace('@', ''), 'en'))
  const sections = titles.map((title) => `${title}\n\n${notices.get(title).replaceAll('\r', '').trim()}\n`)
  mkdirSync('out', { recursive: true })
  writeFileSync(NOTICES_FILE, [OPENING, ...sections].join(NOTICE_START))
}

/** The bundles are built in one process, and each adds to the file. A package with no licence fails the build. */
export const thirdPartyNotices = () =>
  license({
    sourcemap: false,
    thirdParty: { multipleVersions: true, allow: { test: () => true, failOnUnlicensed: true }, output: write },
  })

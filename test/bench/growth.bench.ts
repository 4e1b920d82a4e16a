import { test } from '../e2e/app'
import { UNRULY } from '../support'
import { note, ratio, recording, timedCommand } from './measure'

const SERVER = ['--', process.execPath, UNRULY]
/** The session has no handshake and no list of tools, which would keep its check from passing. */
const MUTED = ['--mute', 'result-shape', '--mute', 'structured-content-unchecked']

/** Every command that reads a session. */
const COMMANDS = {
  show: (file) => ['show', file],
  'show --filter': (file) => ['show', file, '--filter', 'echo_raw took>5'],
  check: (file) => ['check', file, ...MUTED, '--junit', 'out.xml', '--sarif', 'out.sarif'],
  audit: (file) => ['audit', file, '--csv'],
  export: (file) => ['export', file, 'out.jsonl'],
  'export --otlp': (file) => ['export', file, '--otlp', 'out.json'],
  diff: (file) => ['diff', file, file, '--json'],
  mock: (file) => ['mock', file],
  'replay, with reports': (file) => ['replay', file, '--junit', 'out.xml', '--html', 'out.html', ...SERVER],
}

test('ten times the calls: 20,000 and 200,000', async ({ box }) => {
  const files = [20_000, 200_000].map((count) => recording(box, count))
  for (const [name, words] of Object.entries(COMMANDS)) {
    const [small, large] = [await timedCommand(box, words(files[0])), await timedCommand(box, words(files[1]))]
    ratio(name, large.ms, 'a tenth', small.ms, 11)
    note('  peak memory', large.megabytes, `MB; a tenth ${Math.round(small.megabytes)} MB`)
  }
})

/** Completion, in each real shell. */
import { chmodSync } from 'node:fs'
import { expect, test } from '../e2e/app'
import { CLI } from '../support'

test.beforeEach(({ box }) => {
  chmodSync(box.write('bin/wirescope', `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"`), 0o755)
  box.env.PATH = `${box.path('bin')}:${box.env.PATH}`
  box.save({ name: 'my shop', transport: 'stdio', command: 'node' })
  box.write('zebra.jsonl', '')
})

const LINES = {
  'wirescope rep': 'replay',
  'wirescope call x --server ': 'my shop',
  'wirescope call x --transp': '--transport',
  'wirescope show zeb': 'zebra.jsonl',
}

for (const [shell, start, setUp] of [
  ['bash', 'bash --norc', 'source <(wirescope completion bash)'],
  ['zsh', 'zsh -f', 'autoload -U compinit; compinit -u; source <(wirescope completion zsh)'],
])
  test(`${shell}, on a terminal`, async ({ box }) => {
    // After Tab, the line is run as the arguments of a command that notes the last of them.
    const typed = Object.keys(LINES).map((line) => `send {${line}}; send "\\t\\001note \\r"; expect NOTED`)
    const note = 'note() { echo "${@: -1}" >> noted; echo NOT""ED; }'
    const script = `set timeout 20; spawn ${start}; send {bindkey -e; ${note}; ${setUp}; echo REA""DY}; send "\\r"; expect READY\n${typed.join('\nsleep 0.3\n')}`
    await box.spawn('expect', ['-c', script]).done
    expect(box.read('noted').trim().split('\n')).toEqual(Object.values(LINES))
  })

test('fish', async ({ box }) => {
  for (const [line, word] of Object.entries(LINES)) {
    const { stdout } = await box.spawn('fish', ['-c', `wirescope completion fish | source; complete -C '${line}'`], {
      input: '',
    }).done
    expect(stdout.trim()).toBe(word)
  }
})

test('PowerShell', async ({ box }) => {
  const asked = Object.keys(LINES).map(
    (line) => `(TabExpansion2 '${line}' ${line.length}).CompletionMatches.CompletionText`,
  )
  const script = ['wirescope completion powershell | Out-String | Invoke-Expression', ...asked].join('; ')
  const env = {
    DOTNET_ROOT: `${process.env.PWSH}/../../lib/dotnet`.replace('/bin/pwsh/../..', ''),
    POWERSHELL_TELEMETRY_OPTOUT: '1',
  }
  const { stdout } = await box.spawn(process.env.PWSH, ['-NoProfile', '-Command', script], { env, input: '' }).done
  expect(stdout.trim().split('\n')).toEqual(['replay', "'my shop'", '--transport', './zebra.jsonl'])
})

/** Each shell's script hands the words so far to `wirescope complete`, and offers files when that prints nothing. */
import type { Command } from 'commander'
import { HOST_NAMES } from '@shared/checks'
import type { SHELLS } from './flags'
import { EXIT, type ExitCode, print } from './output'

/** The word under the cursor comes last, after a colon, since some shells would drop an empty one. */
const SCRIPTS: Record<(typeof SHELLS)[number], string> = {
  bash: `_wirescope() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    case \${COMP_WORDS[COMP_CWORD]} in
      [\\"\\']*) [[ $word == *[\\"\\'\\$\\\`\\\\!]* ]] || COMPREPLY+=("$word") ;;
      *) COMPREPLY+=("$(printf %q "$word")") ;;
    esac
  done < <(
    wirescope complete -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" ":\${COMP_WORDS[COMP_CWORD]//\\\\/}" 2>/dev/null)
}
complete -o default -F _wirescope wirescope
`,
  zsh: `_wirescope() {
  local -a found
  found=(\${(f)"$(wirescope complete -- "\${(@Q)words[2,CURRENT-1]}" ":\${(Q)PREFIX}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _wirescope wirescope
`,
  fish: `function __wirescope_complete
  set -l word (commandline -ct)
  wirescope complete -- (commandline -opc)[2..-1] ":$word" 2>/dev/null
end
complete -c wirescope -f -n '__wirescope_complete | string length -q' -a '(__wirescope_complete)'
`,
  powershell: `Register-ArgumentCompleter -Native -CommandName wirescope -ScriptBlock {
  param($word, $command, $cursor)
  $before = @($command.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { "$_" })
  wirescope complete '--' @before ":$word" 2>$null | ForEach-Object {
    if ($_ -match '^[\\w.-]+$') { $_ } else { "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($_) + "'" }
  }
}
`,
}

export async function printScript(shell: keyof typeof SCRIPTS): Promise<ExitCode> {
  await print(SCRIPTS[shell])
  return EXIT.fine
}

async function serverNames(config: string | undefined): Promise<string[]> {
  const servers = config
    ? await (await import('../config/find-server')).serversIn(config, () => {})
    : await (await import('../config/servers')).listServers()
  return servers.map(({ name }) => name)
}

async function candidates(program: Command, before: string[], word: string): Promise<readonly string[]> {
  const help = program.createHelp()
  const command = program.commands.find((known) => known.name() === before[0])
  if (before.includes('--')) return []
  const flag = /^(--[\w-]+)=/.exec(word)?.[1]
  if (flag) return (await candidates(program, [...before, flag], '')).map((value) => `${flag}=${value}`)
  if (word.startsWith('-')) return help.visibleOptions(command ?? program).flatMap(({ long }) => long ?? [])
  if (!command)
    return before.every((given) => given === 'help') ? help.visibleCommands(program).map((known) => known.name()) : []

  const option = command.options.find(({ long, required }) => required && long === before.at(-1))
  if (option?.long === '--server' || option?.long === '--keep-names') {
    const at = command.name().endsWith('-config') ? 0 : before.indexOf('--config')
    return serverNames(at === -1 ? undefined : before[at + 1])
  }
  if (option?.long === '--host' && option.variadic) return [...HOST_NAMES, 'all']
  return (option ?? (before.length === 1 ? command.registeredArguments[0] : undefined))?.argChoices ?? []
}

export const completerOf =
  (program: Command) =>
  async ({ serverCommand: words = [] }: { serverCommand?: string[] }): Promise<ExitCode> => {
    // bash makes a word of its own of the = after a flag, and leaves an opening quote on.
    const word = words.at(-1)?.replace(/^:(?:=$|["'])?/, '') ?? ''
    const before = words.slice(0, -1).filter((given) => given !== '=')
    const found = await candidates(program, before, word)
    await print(found.filter((name) => name.startsWith(word) && !/\p{Cc}/u.test(name)).map((name) => `${name}\n`))
    return EXIT.fine
  }

/** A host's profile in words, with what a trial did with each part of it. */
import { formatDuration } from '@shared/format'
import { LISTS } from '@shared/lists'
import type { HostFact } from '@shared/trials'
import type { Mark, Profile, VariableForm } from '../../config/hosts/profile'
import { listOf } from '../hosts/host'
import { FAULTS } from './strictness'

export interface Reach {
  hasEntry: boolean
  isCommand: boolean
  wasStarted: boolean
  wasGreeted: boolean
  /** Our wait was shorter than the host's. */
  isWaitCut: boolean
}

const MARKS: Record<Mark, string> = {
  bom: 'a byte order mark',
  comments: 'comments',
  'trailing-commas': 'trailing commas',
}
const FORMS: Record<VariableForm, string> = {
  braced: '${NAME}',
  bare: '$NAME',
  prefixed: '${env:NAME}',
  editor: 'the editor’s own, such as ${workspaceFolder}',
}
const FOLDERS = {
  root: 'It starts a server in the root folder',
  project: 'It starts a server in the project',
  'project or home': 'It starts a project’s server in the project, and any other in the home folder',
}
const TRANSPORTS = { http: 'Streamable HTTP', sse: 'HTTP+SSE' }

function describeEntry({ transports, types, splitsCommand, readsEnvFile }: Profile['entry']): string {
  const remote = `It takes a command, or a URL for ${listOf(transports.map((kind) => TRANSPORTS[kind]))}${types ? ', which needs a "type"' : ''}.`
  return [
    transports.length > 0 ? remote : 'It takes only commands.',
    splitsCommand ? '"command" may be a whole command line.' : '"command" must be the program alone.',
    `It ${readsEnvFile ? 'reads' : 'ignores'} "envFile".`,
  ].join(' ')
}

function describeEnvironment({ passes, withholds, dropsFromEntry }: Profile['environment']): string {
  if (passes) return `A server gets its "env", PATH and only these: ${passes.join(', ')}.`
  const dropped = dropsFromEntry ? ' NODE_OPTIONS, PYTHONPATH and their like are taken out of "env".' : ''
  return `A server gets its "env" and the shell’s variables${withholds ? ', but for those that look like secrets' : ''}.${dropped}`
}

function describeGreeting({ revision, probe, firstId, capabilities, info }: Profile['greeting']): string {
  const first = probe ? `server/discover${probe.isOnlyOnStdio ? ' on stdio' : ''}, and failing that ` : ''
  return `It sends ${first}initialize for ${revision}, and numbers its requests from ${firstId}. It is "${info.name}", and declares ${Object.keys(capabilities).join(', ')}.`
}

function describeStrictness({ revisions, refuses }: Profile['strictness']): string {
  const refused = [
    ...(revisions ? ['a revision that it does not know'] : []),
    ...refuses.map((fault) => FAULTS[fault].what),
  ]
  return refused.length > 0
    ? `It gives up at ${listOf(refused, refused.length)}.`
    : 'It takes any revision, and validates no answer.'
}

export function factsOf(profile: Profile, reach: Reach): HostFact[] {
  const { file, entry, variables, path, environment, folder, greeting, requests, ping, timeout, strictness } = profile
  const { hasEntry, isCommand, wasStarted, wasGreeted, isWaitCut } = reach
  const run = (applies: boolean): HostFact['use'] => (applies ? 'run' : 'unused')
  const judged = (applies: boolean): HostFact['use'] => (applies ? 'judged' : 'unused')
  const launch = run(isCommand && wasStarted)
  const refused = file.refuses.length > 0 ? `, and refuses ${listOf(file.refuses.map((mark) => MARKS[mark]))}` : ''
  const forms = listOf(variables.forms.map((form) => FORMS[form])) || 'no variables'
  const [setting] = timeout.settings ?? []
  const wait = timeout.seconds === undefined ? 'without limit' : formatDuration(timeout.seconds * 1000)
  const rows: Array<[string, { source: HostFact['source'] } | undefined, HostFact['use'], string]> = [
    ['config file', file, judged(hasEntry), `It reads the servers under "${file.sections[0]}"${refused}.`],
    ['entry', entry, judged(hasEntry || !isCommand), describeEntry(entry)],
    [
      'variables',
      variables,
      wasStarted ? run(hasEntry) : judged(hasEntry),
      `It expands ${forms}. It ${variables.expandsHome ? 'expands' : 'does not expand'} ~.`,
    ],
    ['PATH', path, launch, path.folders ? `It looks in ${path.folders.join(', ')}.` : 'It has the PATH of your shell.'],
    ['environment', environment, launch, describeEnvironment(environment)],
    ['working folder', folder, launch, `${FOLDERS[folder.start]}. It ${folder.readsCwd ? 'reads' : 'ignores'} "cwd".`],
    ['greeting', greeting, run(wasStarted), describeGreeting(greeting)],
    [
      'lists',
      requests,
      run(wasGreeted),
      `It asks for ${listOf(requests.lists.map((name) => LISTS[name].method))}${requests.needsEveryList ? ', and drops a server that fails one of them' : ''}.`,
    ],
    ['ping', ping, run(wasGreeted), `${ping?.sender} sends ping. Without a result, ${ping?.consequence}.`],
    [
      'timeout',
      timeout,
      isWaitCut ? judged(wasStarted) : run(wasStarted),
      `It waits ${wait} for a server${setting ? `, or as ${setting.name} says` : ''}.`,
    ],
    ['strictness', strictness, judged(wasGreeted), describeStrictness(strictness)],
  ]
  return rows.flatMap(([topic, fact, use, says]) => (fact ? { topic, says, use, source: fact.source } : []))
}

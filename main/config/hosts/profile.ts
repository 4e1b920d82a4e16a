/** How a host reads its config, starts a server and greets it. Each part says where it is known from. */
import type { LimitSource } from '@shared/hosts'
import type { Revision } from '@shared/revisions'

export type Sourced<Fact> = Fact & {
  source: LimitSource
  /** It differs between versions or computers, so a failure that rests on it is a guess. */
  varies?: boolean
}

/** What a config file may hold beside plain JSON in UTF-8. */
export type Mark = 'bom' | 'comments' | 'trailing-commas'

/** `${NAME}`, `$NAME`, `${env:NAME}`, and an editor's own, such as `${workspaceFolder}` and `${input:id}`. */
export type VariableForm = 'braced' | 'bare' | 'prefixed' | 'editor'

/** The `server/discover` that a host sends before it falls back to `initialize`. */
export interface Probe {
  /** Absent: the next of the host's numbers. */
  id?: string
  waitSeconds: number
  /** Where half of its limit is no more than that wait, it waits that half, and then starts the server once more. */
  halvesShortLimit?: boolean
  isOnlyOnStdio?: boolean
  /** When it starts the server once more, and sends only `initialize`: after an exit, or also after a refusal of that. */
  restartsAfter: 'exit' | 'refusal'
}

/** What Wirescope's own client goes past, and a host may not. */
export type Fault =
  | 'refused-notification'
  | 'empty-200'
  | 'content-type'
  | 'bad-envelope'
  | 'extra-member'
  | 'bom'
  | 'bad-greeting'
  | 'bad-tools'
  | 'bad-annotations'
  | 'bad-other-list'
  | 'repeated-cursor'
  | 'answer-in-202'
  | 'stray-output'
  | 'repeated-answer'
  | 'unfinished-event'
  | 'foreign-redirect'

export interface Profile {
  file: Sourced<{
    syntax: 'json' | 'toml'
    sections: string[]
    refuses: Mark[]
    /** The files, relative to a config of this name, whose `key` lists the servers that are switched off. */
    disabledIn?: { config: string; files: string[]; key: string }
  }>
  entry: Sourced<{
    /** The keys that it reads. It ignores those of other hosts. Absent: not known. */
    keys?: string[]
    /** What an entry with a URL can lead to. With none, the file takes only commands. */
    transports: Array<'http' | 'sse'>
    /** An entry with a URL must have one of these as its `type`. */
    types?: string[]
    /** An entry with a command must have the type `stdio`, or none. */
    checksCommandType?: boolean
    /** It takes a `command` with spaces for a whole command line. */
    splitsCommand?: boolean
    /** It tries HTTP+SSE after Streamable HTTP, also where the entry's type is `http`. */
    fallsBackToSse?: boolean
    /** It does not take an entry that has a number or a boolean in these. */
    needsText?: Array<'args' | 'env'>
    readsEnvFile?: boolean
  }>
  variables: Sourced<{ forms: VariableForm[]; expandsHome?: boolean; keepsUnset?: boolean }>
  /** A `*` in a folder stands for each one there. Without folders, it is the PATH of the user's shell. */
  path: Sourced<{ folders?: string[]; needsShebang?: boolean }>
  environment: Sourced<{
    /** Absent: all of the shell's variables, but for those that `withholds` picks. */
    passes?: string[]
    withholds?(name: string, value: string): boolean
    /** The names that it takes out of the entry's own `env`. */
    dropsFromEntry?: RegExp
  }>
  folder: Sourced<{ start: 'root' | 'project' | 'project or home'; readsCwd?: boolean }>
  greeting: Sourced<{
    revision: Revision
    probe?: Probe
    /** It sends no MCP-Protocol-Version header. */
    omitsRevisionHeader?: boolean
    firstId: number
    capabilities: object
    httpCapabilities?: object
    info: { name: string; title?: string; version: string }
  }>
  requests: Sourced<{
    /** In the order of asking. */
    lists: Array<'tools' | 'prompts' | 'resources'>
    /** It asks for the tools also where the server has not declared them. */
    alwaysListsTools?: boolean
    /** It asks for one list after another, and drops the server if one fails other than with "Method not found". */
    needsEveryList?: boolean
    /** It reads only the first page of the tools. */
    readsOnePage?: boolean
    /** What it sends with the first page of a list. Absent: no `params`. */
    params?: object
    logLevel?: string
  }>
  ping?: Sourced<{ sender: string; consequence: string }>
  /** How long it waits for a server to start. Absent: for ever. An entry's key, or a variable, may say otherwise. */
  timeout: Sourced<{ seconds?: number; settings?: Array<{ name: string; isVariable?: boolean; unitMs: number }> }>
  strictness: Sourced<{
    /** The revisions that it accepts in the answer to `initialize`. Absent: any. */
    revisions?: string[]
    refuses: Fault[]
    /** It takes the id "1" for 1. */
    takesIdsAsText?: boolean
    /** It takes a null for a member that is left out. */
    takesNull?: boolean
  }>
}

export const reported = (version: string, issue: string): LimitSource => ({
  version,
  how: 'reported',
  url: `https://github.com/${issue.replace('#', '/issues/')}`,
})

/** What the official TypeScript client accepts. Most hosts are built on it. */
export const SDK_REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05', '2024-10-07']

/** What that client passes on to a server that it starts. */
export const SDK_VARIABLES =
  process.platform === 'win32'
    ? 'APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE'.split(
        ' ',
      )
    : ['HOME', 'LOGNAME', 'SHELL', 'TERM', 'USER']

/** One server's entry in a host's config, whatever the file's syntax. */
export interface Entry {
  readonly isTapped: boolean
  /** Of a tapped server with a URL: that, and the values of its headers. */
  readonly bridged: string[]
  /** The whole file, with this entry tapped. `flags` name the server and its host. */
  tapped(launcher: string, flags: string[]): string
  /** The whole file, with the tap taken out. `original` is the entry before it was tapped, if the backup has it. */
  restored(original: this | undefined): string
}

export const WHOLE_LINE = 'Its "command" is a whole command line. Put the arguments in "args", and try again.'
export const notCarried = (setting: string): string =>
  `This entry has ${setting}, which a command cannot carry. Tap it by hand, with wirescope tap --url.`
export const NO_TARGET = 'This tap names no command and no URL, so it must be restored by hand.'

/** A token is bound to the real address, so a server with a URL is reached through the stdio bridge. */
export const bridgeWords = (url: string, transport: string, headers: Array<[string, unknown]>): string[] => [
  '--url',
  url,
  '--transport',
  transport,
  '--sign-in',
  ...headers.flatMap(([name, value]) => ['--header', `${name}: ${String(value)}`]),
]

export const bridgedIn = (words: string[]): string[] => [
  ...valuesAfter('--url', words),
  ...valuesAfter('--header', words).map((header) => header.replace(/^.*?:\s*/s, '')),
]

export const valuesAfter = (flag: string, words: string[]): string[] =>
  words.filter((_word, at) => words[at - 1] === flag)

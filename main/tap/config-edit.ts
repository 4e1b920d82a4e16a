/** Taps one entry of a host's JSON config, and restores it, by changing as few characters as will do. */
import {
  applyEdits,
  type Edit,
  findNodeAtLocation,
  getNodePath,
  getNodeValue,
  type Node,
  parseTree,
} from 'jsonc-parser'
import { UserError } from '@shared/errors'
import { quote } from '@shared/json/text'
import type { Server } from '@shared/server'
import { tapWordIn } from '../config/import/untap'

const URL_KEY = /^(?:url|serverUrl|httpUrl)$/i
const REMOTE_KEY = /^(?:url|serverUrl|httpUrl|headers|type|transport)$/i
const BRIDGE_KEY = /^(?:command|args|type)$/i

const keyOf = (property: Node): string => String(property.children?.[0]?.value)
const valueOf = (object: Node | undefined, key: RegExp): Node | undefined =>
  object?.type === 'object' ? object.children?.find((property) => key.test(keyOf(property)))?.children?.[1] : undefined
const endOf = ({ offset, length }: Node): number => offset + length
const span = (from: number, to: number, content = ''): Edit => ({ offset: from, length: to - from, content })
const listed = (words: string[]): string => words.map(quote).join(', ')

export class Entry {
  private readonly node: Node
  /** Zed once kept the path and the arguments inside "command". */
  private readonly launch: Node
  private readonly command: Node | undefined
  private readonly args: Node | undefined

  constructor(
    private readonly text: string,
    private readonly server: Server,
  ) {
    const name = server.source?.name
    const found: Node[] = []
    const visit = (node: Node): void => {
      const value = node.type === 'object' ? findNodeAtLocation(node, [name ?? '']) : undefined
      if (value && (valueOf(value, /^command$/i) ?? valueOf(value, URL_KEY))) found.push(value)
      node.children?.forEach(visit)
    }
    const root = parseTree(text, [], { allowTrailingComma: true })
    if (root) visit(root)
    const node =
      found.find((entry) => getNodePath(entry).includes(server.workspaceFolder ?? '')) ??
      found.find((entry) => getNodePath(entry)[0] !== 'projects') ??
      found[0]
    if (!node) throw new UserError(`${server.source?.path} has no server "${name}" any more.`)
    const command = valueOf(node, /^command$/i)
    this.node = node
    this.launch = command?.type === 'object' ? command : node
    this.command = valueOf(this.launch, /^(?:command|path)$/i)
    this.args = this.command?.type === 'array' ? this.command : valueOf(this.launch, /^args$/i)
  }

  get isTapped(): boolean {
    return tapWordIn(this.words.map(({ value }) => String(value))) !== undefined
  }

  /** The command and its arguments. */
  private get words(): Node[] {
    return [...(this.command?.type === 'string' ? [this.command] : []), ...(this.args?.children ?? [])]
  }

  /** `flags` name the server and its host. */
  tapped(launcher: string, flags: string[]): string {
    const { command, args, server } = this
    if (!command) return this.bridged(launcher, flags)
    const own = ['tap', ...flags, '--']
    if (command === args) return this.edited(this.prepend(command, listed([launcher, ...own])))
    // A host that gives "command" to a shell takes a whole command line there.
    const isLine = server.transport === 'stdio' && String(command.value).startsWith(`${server.command} `)
    if (isLine)
      throw new UserError('Its "command" is a whole command line. Put the arguments in "args", and try again.')
    const words = `${listed(own)}, ${this.raw(command)}`
    const addition = args ? this.prepend(args, words) : span(endOf(command), endOf(command), `, "args": [${words}]`)
    return this.edited(span(command.offset, endOf(command), quote(launcher)), addition)
  }

  /** `original` is the entry as it was before it was tapped, if the backup has it. */
  restored(original: Entry | undefined): string {
    const { words, command, args } = this
    const dashes = words.findIndex(({ value }) => value === '--')
    const [real, next] = dashes === -1 ? [] : words.slice(dashes + 1)
    const first = args?.children?.[0]
    if (!real || !first || !command) return this.unbridged(original)
    if (command === args) return this.edited(span(first.offset, real.offset))
    return this.edited(
      span(command.offset, endOf(command), this.raw(real)),
      span(first.offset, next?.offset ?? endOf(real)),
    )
  }

  /** A token is bound to the real address, so a server with a URL is reached through the stdio bridge. */
  private bridged(launcher: string, flags: string[]): string {
    const { node, server } = this
    if (valueOf(node, /^oauth$/i) || valueOf(node, /^type$/i)?.value === 'remote')
      throw new UserError(
        'This entry has settings that a command cannot carry. Tap it by hand, with wirescope tap --url.',
      )
    const headers = Object.entries<unknown>(
      valueOf(node, /^headers$/i) ? getNodeValue(valueOf(node, /^headers$/i)!) : {},
    )
    const target = ['--url', String(valueOf(node, URL_KEY)?.value), '--transport', server.transport, '--sign-in']
    const words = [
      'tap',
      ...flags,
      ...target,
      ...headers.flatMap(([name, value]) => ['--header', `${name}: ${String(value)}`]),
    ]
    const type = valueOf(node, /^type$/i) ? ['"type": "stdio"'] : []
    return this.swapped(REMOTE_KEY, [...type, `"command": ${quote(launcher)}`, `"args": [${listed(words)}]`])
  }

  private unbridged(original: Entry | undefined): string {
    const values = this.words.map(({ value }) => String(value))
    const after = (flag: string): string[] => values.filter((_word, at) => values[at - 1] === flag)
    const [url] = after('--url')
    if (url === undefined) throw new UserError('This tap names no command and no URL, so it must be restored by hand.')
    const kept = (original?.node.children ?? []).filter((property) => REMOTE_KEY.test(keyOf(property)))
    const type = kept.filter((property) => /^t/i.test(keyOf(property))).map((property) => original!.raw(property))
    const headers = after('--header').map((header) =>
      header.replace(/^(.*?):\s*(.*)$/s, (_all, name: string, value: string) => `${quote(name)}: ${quote(value)}`),
    )
    return this.swapped(BRIDGE_KEY, [
      ...type,
      `${quote(kept.map(keyOf).find((key) => URL_KEY.test(key)) ?? 'url')}: ${quote(url)}`,
      ...(headers.length > 0 ? [`"headers": { ${headers.join(', ')} }`] : []),
    ])
  }

  /** Puts these properties where the first of those that match stood, and takes the others out. */
  private swapped(old: RegExp, properties: string[]): string {
    const all = this.node.children ?? []
    const [first, ...others] = all.filter((property) => old.test(keyOf(property)))
    const indent = /\r?\n[ \t]*$/.exec(this.text.slice(this.node.offset, first?.offset))?.[0] ?? ' '
    const removals = others.map((property) => {
      const from = endOf(all[all.indexOf(property) - 1]!)
      const comments = this.text.slice(from, property.offset).replace(/^\s*,/, '')
      return span(from, endOf(property), comments.trim() && comments)
    })
    return this.edited(span(first!.offset, endOf(first!), properties.join(`,${indent}`)), ...removals)
  }

  private prepend(array: Node, words: string): Edit {
    const first = array.children?.[0]
    const gap = /\r?\n[ \t]*$/.exec(this.text.slice(array.offset, first?.offset ?? array.offset))?.[0] ?? ' '
    return first ? span(first.offset, first.offset, `${words},${gap}`) : span(array.offset + 1, array.offset + 1, words)
  }

  private raw(node: Node): string {
    return this.text.slice(node.offset, endOf(node))
  }

  private edited(...edits: Edit[]): string {
    return applyEdits(this.text, edits)
  }
}

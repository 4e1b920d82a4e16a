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
import { tapWordIn } from '../../config/import/untap'
import { bridgedIn, bridgeWords, type Entry, NO_TARGET, notCarried, valuesAfter, WHOLE_LINE } from './entry'

const URL_KEY = /^(?:url|serverUrl|httpUrl)$/i
const REMOTE_KEY = /^(?:url|serverUrl|httpUrl|headers|type|transport)$/i
const BRIDGE_KEY = /^(?:command|args|type)$/i

const keyOf = (property: Node): string => String(property.children?.[0]?.value)
const valueOf = (object: Node | undefined, key: RegExp): Node | undefined =>
  object?.type === 'object' ? object.children?.find((property) => key.test(keyOf(property)))?.children?.[1] : undefined
const endOf = ({ offset, length }: Node): number => offset + length
const span = (from: number, to: number, content = ''): Edit => ({ offset: from, length: to - from, content })
const listed = (words: string[]): string => words.map(quote).join(', ')

export class JsonEntry implements Entry {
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

  get bridged(): string[] {
    return bridgedIn(this.words.map(({ value }) => String(value)))
  }

  /** The command and its arguments. */
  private get words(): Node[] {
    return [...(this.command?.type === 'string' ? [this.command] : []), ...(this.args?.children ?? [])]
  }

  tapped(launcher: string, flags: string[]): string {
    const { command, args, server } = this
    if (!command) return this.throughBridge(launcher, flags)
    const own = ['tap', ...flags, '--']
    if (command === args) return this.edited(this.prepend(command, listed([launcher, ...own])))
    // A host that gives "command" to a shell takes a whole command line there.
    const isLine = server.transport === 'stdio' && String(command.value).startsWith(`${server.command} `)
    if (isLine) throw new UserError(WHOLE_LINE)
    const words = `${listed(own)}, ${this.raw(command)}`
    if (args && args.type !== 'array') throw new UserError('Its "args" is not a list. Make it one, and try again.')
    const addition = args ? this.prepend(args, words) : span(endOf(command), endOf(command), `, "args": [${words}]`)
    return this.edited(span(command.offset, endOf(command), quote(launcher)), addition)
  }

  restored(original: this | undefined): string {
    const { words, command, args } = this
    const dashes = words.findIndex(({ value }) => value === '--')
    const [real, next] = dashes === -1 ? [] : words.slice(dashes + 1)
    const first = args?.children?.[0]
    if (!real || !first || !command) return this.unbridged(original)
    if (command === args) return this.edited(span(first.offset, real.offset))
    const property = args.parent!
    const isOurs = !next && original !== undefined && !original.args && this.launch.children?.[0] !== property
    return this.edited(
      span(command.offset, endOf(command), this.raw(real)),
      isOurs ? this.removal(property) : span(first.offset, next?.offset ?? endOf(real)),
    )
  }

  private throughBridge(launcher: string, flags: string[]): string {
    const { node, server } = this
    if (valueOf(node, /^oauth$/i)) throw new UserError(notCarried('"oauth"'))
    if (valueOf(node, /^type$/i)?.value === 'remote') throw new UserError(notCarried('the type "remote"'))
    const headers = Object.entries<unknown>(
      valueOf(node, /^headers$/i) ? getNodeValue(valueOf(node, /^headers$/i)!) : {},
    )
    const words = ['tap', ...flags, ...bridgeWords(String(valueOf(node, URL_KEY)?.value), server.transport, headers)]
    const type = valueOf(node, /^type$/i) ? ['"type": "stdio"'] : []
    return this.swapped(REMOTE_KEY, [...type, `"command": ${quote(launcher)}`, `"args": [${listed(words)}]`])
  }

  private unbridged(original: this | undefined): string {
    const values = this.words.map(({ value }) => String(value))
    const after = (flag: string): string[] => valuesAfter(flag, values)
    const [url] = after('--url')
    if (url === undefined) throw new UserError(NO_TARGET)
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
    const removals = others.map((property) => this.removal(property))
    return this.edited(span(first!.offset, endOf(first!), properties.join(`,${indent}`)), ...removals)
  }

  /** Of a property that is not the first. The comments before it stay. */
  private removal(property: Node): Edit {
    const all = property.parent?.children ?? []
    const from = endOf(all[all.indexOf(property) - 1]!)
    const comments = this.text.slice(from, property.offset).replace(/^\s*,/, '')
    return span(from, endOf(property), comments.trim() && comments)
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

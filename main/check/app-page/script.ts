/** The addresses that a script imports or connects to, where its text alone tells them. */
import { parse } from '@babel/parser'
import type { Node } from '@babel/types'
import type { Address } from './address'

const GLOBALS = ['window', 'globalThis', 'self']
const CONNECTING = ['fetch', 'WebSocket', 'EventSource', 'navigator.sendBeacon']
const HTTP_METHOD = /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/i
const MAY_REACH_OUT = /fetch|WebSocket|EventSource|sendBeacon|import|export|\.open\(/
/** A module is named by an address or a path. Any other name is looked up in the import map. */
const MODULE_ADDRESS = /^(?:https?:|\.{0,2}\/)/i
const MOST_STEPS = 20

/** As much of a text as is known before the script runs. */
interface Known {
  text: string
  isWhole: boolean
}

const UNKNOWN: Known = { text: '', isWhole: false }

const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null && 'type' in value

/** It keeps its own stack, because a minified expression can be deeper than ours. */
function nodesIn(root: unknown): Node[] {
  const nodes: Node[] = []
  const pending = [root]
  while (pending.length > 0) {
    const value = pending.pop()
    if (isNode(value)) nodes.push(value)
    else if (!Array.isArray(value)) continue
    for (const child of Object.values(value).reverse()) if (typeof child === 'object') pending.push(child)
  }
  return nodes
}

/** The value of each variable that is set once, and whose name has no other meaning anywhere in the script. */
function constantsIn(nodes: Node[]): Map<string, Node | undefined> {
  const values = new Map<string, Node | undefined>()
  const bind = (pattern: unknown, value?: Node): void => {
    for (const node of nodesIn(pattern))
      if (node.type === 'Identifier') values.set(node.name, values.has(node.name) ? undefined : value)
  }
  for (const node of nodes) {
    if (node.type === 'VariableDeclaration')
      for (const { id, init } of node.declarations) bind(id, id.type === 'Identifier' ? (init ?? undefined) : undefined)
    else if (node.type === 'AssignmentExpression' && node.left.type !== 'MemberExpression') bind(node.left)
    else if ('params' in node) bind(node.params)
  }
  return values
}

function nameOf(node: Node): string | undefined {
  if (node.type === 'Identifier') return node.name
  if (node.type !== 'MemberExpression' || node.computed || node.property.type !== 'Identifier') return undefined
  const { object, property } = node
  const owner = object.type === 'Identifier' ? object.name : '?'
  return GLOBALS.includes(owner) ? property.name : `${owner}.${property.name}`
}

function knownOf(
  node: Node | undefined,
  constants: Map<string, Node | undefined>,
  steps = { left: MOST_STEPS },
): Known {
  if (!node || steps.left-- <= 0) return UNKNOWN
  const joined = (parts: Array<Node | undefined>): Known => {
    let text = ''
    for (const part of parts) {
      const known = knownOf(part, constants, steps)
      text += known.text
      if (!known.isWhole) return { text, isWhole: false }
    }
    return { text, isWhole: true }
  }
  switch (node.type) {
    case 'StringLiteral':
      return { text: node.value, isWhole: true }
    case 'TemplateElement':
      return { text: node.value.cooked ?? '', isWhole: true }
    case 'TemplateLiteral':
      return joined(node.quasis.flatMap((quasi, at) => [quasi, ...node.expressions.slice(at, at + 1)]))
    case 'BinaryExpression':
      return node.operator === '+' ? joined([node.left, node.right]) : UNKNOWN
    case 'Identifier':
      return joined([constants.get(node.name)])
    case 'NewExpression': {
      const name = nameOf(node.callee)
      const isAddress = name === 'Request' || (name === 'URL' && node.arguments.length === 1)
      return isAddress ? joined([node.arguments[0]]) : UNKNOWN
    }
    default:
      return UNKNOWN
  }
}

/** The expression that gives the address which this node reaches, and the list that must allow it. */
function targetOf(node: Node): [Node | undefined, Address['list']] | undefined {
  if ('source' in node && isNode(node.source)) return [node.source, 'resourceDomains']
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return undefined
  const name = nameOf(node.callee) ?? ''
  const [first, second] = node.arguments
  if (CONNECTING.includes(name)) return [first, 'connectDomains']
  const isXhr = name.endsWith('.open') && first?.type === 'StringLiteral' && HTTP_METHOD.test(first.value)
  return isXhr ? [second, 'connectDomains'] : undefined
}

/** Throws if the script cannot be parsed. */
export function addressesInScript(code: string, isModule: boolean): Address[] {
  if (!MAY_REACH_OUT.test(code)) return []
  const { program } = parse(code, {
    sourceType: isModule ? 'module' : 'script',
    errorRecovery: true,
    attachComment: false,
    createImportExpressions: true,
  })
  const nodes = nodesIn(program)
  const constants = constantsIn(nodes)
  return nodes.flatMap((node) => {
    const [expression, list] = targetOf(node) ?? []
    if (!list) return []
    const { text, isWhole } = knownOf(expression, constants)
    if (list === 'resourceDomains' && !MODULE_ADDRESS.test(text)) return []
    // The unknown rest may go on with the name of the host.
    const hasOrigin = isWhole || /^(?:\w+:)?\/\/(?:[^/?#]+[/?#]|[^/?#]*\.[a-z]{2,}$)/i.test(text)
    return hasOrigin ? { url: text, list, isPrefix: !isWhole } : []
  })
}

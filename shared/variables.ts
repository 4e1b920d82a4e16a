/** The `${…}` that a server's settings may hold. */
import { type Server, textsOf } from './server'

const BUILT_IN = 'workspaceFolder|workspaceFolderBasename|userHome|pathSeparator|/'
const VARIABLE = new RegExp(String.raw`\$\{((?:env|input|secret|file):[^{}]+?|${BUILT_IN})(?::-([^{}]*))?\}`, 'g')

export const isBuiltInVariable = (name: string): boolean => BUILT_IN.split('|').includes(name)

export const hasVariable = (text: string): boolean => text.search(VARIABLE) !== -1

/** Each variable as it is written between `${` and `}`, without its default. */
export const variablesIn = (server: Server): string[] =>
  textsOf(server).flatMap((text) => Array.from(text.matchAll(VARIABLE), ([, variable = '']) => variable))

/** Replaces each variable for which `valueOf` has a text. */
export function fill(text: string, valueOf: (variable: string, fallback?: string) => string | undefined): string {
  return text.replace(VARIABLE, (whole, variable: string, fallback?: string) => valueOf(variable, fallback) ?? whole)
}

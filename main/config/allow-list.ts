import { escapeRegExp } from '@shared/regexp'
import type { Server } from '@shared/server'

/** In a pattern, `*` stands for any run of characters. */
function matcherOf(patterns: string[]): (name: string) => boolean {
  const expressions = patterns.map((glob) => new RegExp(`^${glob.split(/\*+/).map(escapeRegExp).join('.*')}$`, 's'))
  return (name) => expressions.some((expression) => expression.test(name))
}

/** A tool is offered when both the gateway's own list and the filters from the host's config allow it. */
export function offers(
  { includeTools = ['*'], excludeTools = [] }: Pick<Server, 'includeTools' | 'excludeTools'>,
  own: string[] = ['*'],
): (name: string) => boolean {
  const isChosen = matcherOf(own)
  const isIncluded = matcherOf(includeTools)
  const isExcluded = matcherOf(excludeTools)
  return (name) => isChosen(name) && isIncluded(name) && !isExcluded(name)
}

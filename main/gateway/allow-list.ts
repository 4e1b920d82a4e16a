import type { Server } from '@shared/server'

/** With no list, every name is allowed. In a pattern, `*` stands for any run. */
function allows(patterns: string[] | undefined): (name: string) => boolean {
  if (patterns?.length === 0) return () => false
  const source = patterns?.map((pattern) => pattern.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*')).join('|')
  const allowed = source === undefined ? undefined : new RegExp(`^(?:${source})$`, 's')
  return (name) => allowed?.test(name) ?? true
}

/** A tool is offered when both the gateway's own list and the filters from the host's config allow it. */
export function offers(
  { includeTools, excludeTools = [] }: Pick<Server, 'includeTools' | 'excludeTools'>,
  own: string[] | undefined,
): (name: string) => boolean {
  const [isChosen, isIncluded, isExcluded] = [allows(own), allows(includeTools), allows(excludeTools)]
  return (name) => isChosen(name) && isIncluded(name) && !isExcluded(name)
}

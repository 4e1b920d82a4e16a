/** With no list, every name is allowed. In a pattern, `*` stands for any run. */
export function allows(patterns: string[] | undefined): (name: string) => boolean {
  const source = patterns?.map((pattern) => pattern.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*')).join('|')
  const allowed = source === undefined ? undefined : new RegExp(`^(?:${source})$`)
  return (name) => allowed?.test(name) ?? true
}

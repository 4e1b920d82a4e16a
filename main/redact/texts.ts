/** The strings of plain data, such as a report. Those under one of `keptKeys` are our own words, and are left out. */

/** What has no change in it is not copied. */
export function withTexts<Data>(data: Data, keptKeys: string[], replace: (text: string) => string): Data {
  if (typeof data === 'string') return replace(data) as Data
  if (typeof data !== 'object' || data === null) return data
  let result = data
  for (const key of Array.isArray(data) ? data.keys() : Object.keys(data)) {
    const inner = data[key as keyof Data]
    if (typeof inner === 'string' && keptKeys.includes(String(key))) continue
    const replaced = withTexts(inner, keptKeys, replace)
    if (Object.is(replaced, inner)) continue
    if (result === data) result = (Array.isArray(data) ? [...data] : { ...data }) as typeof data
    Object.assign(result, { [key]: replaced })
  }
  return result
}

/** The steps of a long report have few distinct texts between them. */
export function textsIn(data: unknown, keptKeys: string[]): Set<string> {
  const texts = new Set<string>()
  withTexts(data, keptKeys, (text) => {
    texts.add(text)
    return text
  })
  return texts
}

/** The first of `length` positions for which `isPast` holds, or `length` if it holds for none. */
export function bisect(length: number, isPast: (at: number) => boolean): number {
  let low = 0
  let high = length
  while (low < high) {
    const middle = (low + high) >>> 1
    if (isPast(middle)) high = middle
    else low = middle + 1
  }
  return low
}

/** How long to wait after this many failures in a row: the least at first, and twice as long each time. */
export const backOffMs = (failures: number, { least, most }: { least: number; most: number }): number =>
  Math.max(least, Math.min(least * 2 ** failures, most))

/** The seeds that `SEEDS` names, as in `7` or `1-40,52`, or else those in `usual`. */
export function chosenSeeds(usual) {
  return (process.env.SEEDS ?? usual).split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number)
    return Array.from({ length: last - first + 1 }, (_, index) => first + index)
  })
}

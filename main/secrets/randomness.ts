/** Tells text that people write from text that a machine drew. */

const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g
/** Runs of letters that words of the common languages lack. */
const UNSPEAKABLE = /[^aeiouy]{5}|[aeiou]{4}|q[^ul]|[jvwxz][bcfgjkmqvxz]|[bcfghkmp][jqxz]|^[^aeiouy]+$/i

const isSpeakable = (letters: string): boolean =>
  letters.length <= 20 &&
  (letters.length < 10 || letters.replace(/[aeiouy]/gi, '').length <= letters.length * 0.75) &&
  !UNSPEAKABLE.test(letters.replace(/[cpstg]h|ck|ng|ss/gi, 't'))

const isWord = (piece: string): boolean => piece.length >= 3 && /\D/.test(piece) && isSpeakable(piece)

/**
 * How often a text goes on without a separator where no word ends and another begins. It is 0 for `prod-db-1` and
 * `userName`, 1 for `hunter2`, and about half its length for a random text.
 */
export function roughness(text: string): number {
  let count = 0
  let end = -1
  let wasWord = false
  for (const { 0: piece, index } of text.slice(0, 200).matchAll(PIECE)) {
    const isWordNow = isWord(piece)
    if (index === end && !(wasWord && isWordNow)) count++
    if (!isWordNow && piece.length >= 6 && /\D/.test(piece)) count += Math.floor(piece.length / 4)
    end = index + piece.length
    wasWord = isWordNow
  }
  return count
}

export const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i

/** Whether it has the look of a generated key or id, as words, paths and dates do not. */
export function looksRandom(text: string, shortest = 16): boolean {
  if (text.length < shortest || !/^[\w+/=%.~-]+$/.test(text) || /^\d{4}-?\d\d-?\d\dT[\d.Z+-]+$/.test(text)) return false
  if (UUID.test(text) || /^(?=.*\d)(?=.*[a-f])[\da-f]{12,}$/i.test(text.slice(0, 200))) return true
  const count = roughness(text)
  // A long name in camel case has short words in it too, such as "By" and "Id".
  if (/^[a-z]{2,}(?:[A-Z][a-z]+)+$/.test(text)) return count >= 7
  return count >= (/\d/.test(text) ? 3 : 4)
}

/** A long run of letters is one word if it ends like one. Otherwise it is more often several, as in `letmeinplease`. */
const ONE_WORD = /^(?:[a-z]{1,9}|[a-z]{5,11}(?:ion|ment|ing|ed|ator|[ai]ble|ive|ful|al|ity|[ae]nce|ary|sql))$/

/** A word or a short number, such as `postgres` or `1234`, which any other field may hold by chance. */
export function isOrdinaryWord(text: string): boolean {
  if (text.length < 3 || /^\d{1,6}$/.test(text)) return true
  if (!/^(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})$/.test(text) || /.secret|secret.|.pass(?:wd)?$/i.test(text)) return false
  return ONE_WORD.test(text.toLowerCase()) && isSpeakable(text)
}

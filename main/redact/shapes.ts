/** What a test may say of a secret that it does not hold. */

const PEM = /^-----BEGIN [^]*-----END [A-Z ]+-----(\s*)$/
const TOKEN = /^(?=.*\d)[\w+/=.~-]{19,9998}[\w+/=~-]$/
const MOST_WORDS = 12

/**
 * A template for a secret that no rule describes. Another machine has other secrets, so it says only what they are
 * likely to share: enough to tell a secret from an error's text, and too little to help with guessing it.
 */
export function shapeOfSecret(secret: string): string | undefined {
  const key = PEM.exec(secret)
  if (key) return `-----BEGIN {lines}-----${key[1]}`
  if (TOKEN.test(secret)) return '{token:12-9999}'
  const words = secret.split(' ')
  const isPlain = words.length <= MOST_WORDS && words.every((word) => /^\S+$/.test(word))
  return isPlain ? words.map(() => '{nonspace}').join(' ') : undefined
}

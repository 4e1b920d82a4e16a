/** These run in the page, and know the form only as a user does: by its controls and their words. */

/** Clicks, types and picks at random, and then finishes whatever the form says is unfinished. */
export async function editAtRandom({ seed, edits }) {
  let state = seed * 7919 + 1
  const pick = (items) => {
    state = (state * 48_271) % 2_147_483_647
    return items[state % items.length]
  }
  const all = (selector) => [...document.querySelectorAll(`.form .fields ${selector}`)]
  const textsFor = (control) => {
    if (control.tagName === 'SELECT')
      return [...control.options].map(({ value }) => value).filter((value) => value || !control.matches('.variant'))
    if (control.matches('.field-label input')) return [`key${state}`]
    if (control.matches('[data-json]')) return ['[1, 2]', '"x"', '']
    return control.inputMode === 'decimal' ? ['12', ''] : ['typed', '5', '']
  }
  const use = async (control) => {
    if (control.tagName === 'BUTTON') control.click()
    else {
      const isSelect = control.tagName === 'SELECT'
      const texts = textsFor(control)
      Object.getOwnPropertyDescriptor(Object.getPrototypeOf(control), 'value').set.call(control, pick(texts))
      control.dispatchEvent(new Event(isSelect ? 'change' : 'input', { bubbles: true }))
    }
    await new Promise((resolve) => setTimeout(resolve))
  }
  for (let count = 0; count < edits; count++) await use(pick(all(':is(button, input, textarea, select)')))
  const unfinished = () =>
    all('[placeholder^="needs a value"]')[0] ??
    all('select').find(({ selectedOptions }) => selectedOptions[0].text.startsWith('needs a value')) ??
    all('.field-label input').find(({ value }) => value === '')
  while (unfinished()) await use(unfinished())
}

/** For each place: the JSON that its box holds, or else its words; and for each container, the keys that it shows. */
export function readScreen() {
  const found = []
  const readField = (field, path) => {
    const control = field.querySelector('.field-line > :first-child')
    const nested = field.querySelector(':scope > .field-nested')
    if (control.matches('.variant') && nested) {
      if (nested.querySelector(':scope > .field > .field-label.muted')) return readField(nested.firstChild, path)
    } else if (control.tagName === 'SPAN') found.push({ path, words: control.textContent })
    else if (control.tagName === 'SELECT') {
      const { text, value } = control.selectedOptions[0]
      found.push(value === '' || value === 'current' ? { path, words: text } : { path, typed: value })
    } else if (control.value === '') found.push({ path, words: control.placeholder })
    else
      found.push({
        path,
        typed: control.matches('textarea:not([data-json])') ? JSON.stringify(control.value) : control.value,
      })
    if (nested) readFields(nested, path)
  }
  const readFields = (parent, path) => {
    const fields = [...parent.querySelectorAll(':scope > .field')]
    const keys = fields.map(
      ({ firstChild: label }) => label.querySelector('input')?.value ?? /\w+/.exec(label.textContent)[0],
    )
    if (keys[0] === 'arguments') return readField(fields[0], path)
    found.push({ path, keys })
    fields.forEach((field, at) => readField(field, [...path, keys[at]]))
  }
  readFields(document.querySelector('.form > .fields'), [])
  return found
}

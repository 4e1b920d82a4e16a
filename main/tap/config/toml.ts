import { parse, patch } from '@decimalturn/toml-patch'
import { messageOf, UserError } from '@shared/errors'
import type { Settings, Syntax } from './entry'

export const TOML: Syntax = {
  read(text) {
    try {
      return parse(text)
    } catch (error) {
      // The parser that keeps the layout is not the one that imports, and may refuse what that one took.
      const lines = messageOf(error).trim().split('\n')
      throw new UserError(`This TOML cannot be changed safely: ${lines.at(-1)}`)
    }
  },
  change(text, path, changes) {
    const whole = parse(text) as Settings
    const table = path.reduce((at, step) => at[step] as Settings, whole)
    for (const [key, value] of Object.entries(changes))
      if (value === undefined) delete table[key]
      else table[key] = value
    return patch(text, whole)
  },
}

import { elements, type JsonText, member, stringAt } from '@shared/json/text'

/** A schema of strings, for a prompt's arguments or a template's variables. */
export function stringsSchema(fields: Array<{ name: string; description?: string; isRequired: boolean }>): JsonText {
  const properties = Object.fromEntries(fields.map(({ name, description }) => [name, { type: 'string', description }]))
  return JSON.stringify({
    type: 'object',
    properties,
    required: fields.filter(({ isRequired }) => isRequired).map(({ name }) => name),
  })
}

export const promptSchema = (prompt: JsonText): JsonText =>
  stringsSchema(
    elements(member(prompt, 'arguments')).map((argument) => ({
      name: stringAt(argument, 'name') ?? '',
      description: stringAt(argument, 'description'),
      isRequired: member(argument, 'required') === 'true',
    })),
  )

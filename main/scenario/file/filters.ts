/** Finds the slips that make a path's filter pick no item, or every item, whatever the server answers. */
import { jsonpath, type JSONPathNode, type JSONValue } from 'json-p3'
import { nearestWord } from '@shared/nearest'

const { BooleanLiteral, FunctionExtension, InfixExpression, LogicalExpression, NumberLiteral } = jsonpath.expressions
const { PrefixExpression, RelativeQuery, StringLiteral } = jsonpath.expressions

type Expression = jsonpath.expressions.FilterExpression

/** What a filter does with a member of each item. With no `isCompared`, it only asks whether the member is there. */
interface Use {
  query: jsonpath.JSONPathQuery
  isCompared: boolean
  /** The type of the value that it is compared with, if that is written out. */
  type?: string
}

function typeOfLiteral(expression: Expression): string | undefined {
  const isLiteral =
    expression instanceof StringLiteral || expression instanceof NumberLiteral || expression instanceof BooleanLiteral
  return isLiteral ? typeof expression.value : undefined
}

function usesIn(expression: Expression, isCompared = false, type?: string): Use[] {
  if (expression instanceof RelativeQuery) return [{ query: expression.path, isCompared, type }]
  if (expression instanceof LogicalExpression) return usesIn(expression.expression)
  if (expression instanceof PrefixExpression) return usesIn(expression.right)
  if (expression instanceof FunctionExtension)
    return expression.args.flatMap((argument) => usesIn(argument, expression.name !== 'count'))
  if (!(expression instanceof InfixExpression)) return []
  const { left, right, logical } = expression
  return [...usesIn(left, !logical, typeOfLiteral(right)), ...usesIn(right, !logical, typeOfLiteral(left))]
}

const childrenOf = (value: JSONValue): JSONValue[] =>
  typeof value === 'object' && value !== null ? Object.values(value) : []

const namesOf = (value: JSONValue): string[] =>
  typeof value === 'object' && value !== null && !Array.isArray(value) ? Object.keys(value) : []

/** Says so if the filter compares a member that no item has, or with a value of a type that it never has. */
export function doubtOfFilter(filter: jsonpath.selectors.FilterSelector, parents: JSONPathNode[]): string | undefined {
  const items = parents.flatMap(({ value }) => childrenOf(value))
  if (items.length === 0) return undefined
  const uses = usesIn(filter.expression)
  const optional = new Set(uses.filter(({ isCompared }) => !isCompared).map(({ query }) => query.toString()))
  for (const { query, type } of uses) {
    const member = `@${query.toString().slice(1)}`
    const values = items.flatMap((item) => query.query(item).values())
    if (values.length === 0 && !optional.has(query.toString())) {
      const nearest = query.segments.length === 1 ? nearestWord(member.slice(2), namesOf(items[0])) : undefined
      const hint = nearest === undefined ? '' : ` (the nearest is "${nearest}")`
      return `no item has ${member}${hint}. If it may be absent, begin the filter with "${member} &&"`
    }
    const types = new Set(values.filter((value) => value !== null).map((value): string => typeof value))
    if (type !== undefined && types.size > 0 && !types.has(type))
      return `the filter compares ${member} with a ${type}, and no item has a ${type} there`
  }
  return undefined
}

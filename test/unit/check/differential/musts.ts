/** What the specification forbids although the official clients let it pass. Only these may be errors with no refusal. */

export interface Must {
  /** The section of the specification, or the type in its schema. */
  section: string
  rule: string
  /** What the finding says. */
  says: RegExp
}

export const MUSTS: Must[] = [
  { section: 'basic#responses: an answer has the id of its request', rule: 'wrong-id-type', says: /its answer has/ },
  {
    section: 'basic#json-schema-usage: a schema is valid in its dialect',
    rule: 'invalid-schema',
    says: /is invalid: /,
  },
  { section: 'basic#responses: an answer has the id of its request', rule: 'unknown-id', says: /no request had/ },
  { section: 'server/tools#output-schema: a result conforms', rule: 'structured-content-invalid', says: /breaks its/ },
  { section: 'schema#calltoolresult: content is required', rule: 'result-shape', says: /result\.content is missing/ },
  {
    section: 'server/tools#capabilities: a server with tools declares them',
    rule: 'undeclared-capability',
    says: /lists tools/,
  },
  {
    section: 'progress: a token is that of an active request',
    rule: 'progress-without-token',
    says: /no open request/,
  },
  { section: 'server/tools#x-mcp-header: where it may stand', rule: 'invalid-schema', says: /x-mcp-header/ },
  { section: 'schema#promptargument', rule: 'result-shape', says: /arguments\[\d+\]\.title should be a string/ },
  {
    section: 'schema#inputrequiredresult',
    rule: 'result-shape',
    says: /result\.(?:inputRequests|requestState) should/,
  },
  {
    section: 'schema#discoverresult',
    rule: 'result-shape',
    says: /discover, result\.(?:resultType|ttlMs|cacheScope) /,
  },
]

/** The paged lists of MCP: the request, the result's array, what names an item, and the capability that offers it. */
export const LISTS = {
  tools: { method: 'tools/list', key: 'tools', noun: 'tool', id: 'name', capability: 'tools' },
  resources: { method: 'resources/list', key: 'resources', noun: 'resource', id: 'uri', capability: 'resources' },
  templates: {
    method: 'resources/templates/list',
    key: 'resourceTemplates',
    noun: 'template',
    id: 'uriTemplate',
    capability: 'resources',
  },
  prompts: { method: 'prompts/list', key: 'prompts', noun: 'prompt', id: 'name', capability: 'prompts' },
} as const

export type ListName = keyof typeof LISTS

export const LIST_NAMES = Object.keys(LISTS) as ListName[]

const BY_METHOD = new Map<string, ListName>(LIST_NAMES.map((name) => [LISTS[name].method, name]))

export const listNameOf = (method: string): ListName | undefined => BY_METHOD.get(method)

import type { ReactNode } from 'react'
import { type Bind, toggled } from '../../ui/fields'
import { Checkbox, Select, TextInput } from '../../ui/inputs'
import { useListed } from '../client/store'

export const NO_TOOLS = { tools: [] as string[], args: '' }

/** The tools to call, and the arguments that the calls start from. */
export function ToolChoice({ serverId, bind }: { serverId: string; bind: Bind<typeof NO_TOOLS> }): ReactNode {
  const { value: tools, onChange } = bind('tools')
  const others = useListed(serverId, 'tools')?.items.filter(({ id }) => !tools.includes(id)) ?? []
  const toggle = (tool: string): void => onChange(toggled(tools, tool))
  return (
    <>
      <div className="columns">
        <Select
          label="Add a tool"
          value=""
          options={[['', 'Choose…'], ...others.map(({ id }) => id)]}
          onChange={toggle}
        />
        <TextInput
          label="Arguments that work"
          className="mono"
          placeholder="JSON; by default a sample"
          {...bind('args')}
        />
      </div>
      {tools.map((tool) => (
        <Checkbox key={tool} checked onChange={() => toggle(tool)}>
          <code>{tool}</code>
        </Checkbox>
      ))}
    </>
  )
}

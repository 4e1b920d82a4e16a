import type { ReactNode } from 'react'
import { bindTo, toggled } from '../../ui/fields'
import { Checkbox, Select, TextInput } from '../../ui/inputs'
import { useListed } from '../client/store'

export const NO_TOOLS = { tools: [] as string[], args: '' }

interface ToolChoiceProps {
  serverId: string
  value: typeof NO_TOOLS
  onChange: (value: typeof NO_TOOLS) => void
}

/** The tools to call, and the arguments that the calls start from. */
export function ToolChoice({ serverId, value, onChange }: ToolChoiceProps): ReactNode {
  const { tools } = value
  const others = useListed(serverId, 'tools')?.items.filter(({ id }) => !tools.includes(id)) ?? []
  const toggle = (tool: string): void => onChange({ ...value, tools: toggled(tools, tool) })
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
          {...bindTo(value, onChange)('args')}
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

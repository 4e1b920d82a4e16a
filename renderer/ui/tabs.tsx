import { Tabs as Radix } from 'radix-ui'
import type { ReactNode } from 'react'
import { formatNumber } from '@shared/format'

interface TabsProps<Tab extends string> {
  label: string
  tabs: readonly Tab[]
  value: Tab
  counts?: Partial<Record<Tab, number>>
  /** The colour of a count, where it stands for a verdict. */
  tones?: Partial<Record<Tab, string>>
  onChange: (tab: Tab) => void
}

/** Draws only the strip of tabs. The caller draws the chosen tab's content. */
export function Tabs<Tab extends string>({ label, tabs, value, counts, tones, onChange }: TabsProps<Tab>): ReactNode {
  return (
    <Radix.Root asChild value={value} onValueChange={(tab) => onChange(tab as Tab)}>
      <Radix.List className="tabs" aria-label={label}>
        {tabs.map((tab) => (
          <Radix.Trigger key={tab} className="row" value={tab} aria-controls={undefined}>
            {tab}
            {counts?.[tab] !== undefined && (
              <span className={`badge ${tones?.[tab] ?? ''}`}>{formatNumber(counts[tab])}</span>
            )}
          </Radix.Trigger>
        ))}
      </Radix.List>
    </Radix.Root>
  )
}

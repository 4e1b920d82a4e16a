import type { ComponentProps, ReactNode } from 'react'

interface TruncatedProps {
  as?: 'span' | 'code' | 'td' | 'h1' | 'h2'
  className?: string
  text: string | undefined
  title?: string
}

/** One line of text that ends in an ellipsis where it does not fit. Its tooltip has the whole text. */
export function Truncated({ as: Tag = 'span', className = '', text, title = text }: TruncatedProps): ReactNode {
  return (
    <Tag className={`ellipsis ${className}`} title={title}>
      {text}
    </Tag>
  )
}

/** A centred column that scrolls. */
export function Page({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="scroll">
      <div className="stack server-page">{children}</div>
    </div>
  )
}

/** Fields that are folded under a title. */
export function Section({ title, children, ...rest }: ComponentProps<'details'>): ReactNode {
  return (
    <details {...rest}>
      <summary>{title}</summary>
      <div className="stack">{children}</div>
    </details>
  )
}

import type { ReactNode } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { Link, RemoteImage } from './remote'

const COMPONENTS: Components = {
  a: ({ href = '', children }) => <Link url={href}>{children}</Link>,
  img: ({ src, alt }) => <RemoteImage url={typeof src === 'string' ? src : ''} label={alt || 'image'} />,
}

/** HTML in the text stays text. It is large, so it is imported lazily. */
/** Markdown would take it for a rule and a heading. */
const FRONTMATTER = /^---\r?\n([^]*?\n)---(?=\r?\n|$)/

export default function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
        {text.replace(FRONTMATTER, '````\n$1````')}
      </ReactMarkdown>
    </div>
  )
}

import type { ReactNode } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { Link, RemoteImage } from './remote'

const COMPONENTS: Components = {
  a: ({ href = '', children }) => <Link url={href}>{children}</Link>,
  img: ({ src, alt }) => <RemoteImage url={typeof src === 'string' ? src : ''} label={alt || 'image'} />,
}

/** Markdown would take front matter for a rule and a heading, so it is shown as code. */
const FRONTMATTER = /^---\r?\n([^]*?\n)---(?=\r?\n|$)/

/** HTML in the text stays text. The Markdown library is large, so import this lazily. */
export default function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="stack gap-8 markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
        {text.replace(FRONTMATTER, '````\n$1````')}
      </ReactMarkdown>
    </div>
  )
}

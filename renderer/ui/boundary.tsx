import { Component, type ReactNode } from 'react'
import { messageOf } from '@shared/errors'
import { Button } from './button'
import { Empty } from './notice'

/** A pane that cannot draw what a server sent takes no other pane with it. */
export class Boundary extends Component<{ children: ReactNode }, { failure?: string }> {
  override state: { failure?: string } = {}

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: messageOf(error) }
  }

  override render(): ReactNode {
    if (this.state.failure === undefined) return this.props.children
    return (
      <Empty title="This pane could not be drawn">
        <p>{this.state.failure.slice(0, 500)}</p>
        <Button onClick={() => this.setState({ failure: undefined })}>Try again</Button>
      </Empty>
    )
  }
}

/** What is said, once, of a host's log in which the messages are missing. The window offers a tap beside it. */
export const LACKS_MESSAGES = {
  all: 'This log holds no messages, only what the host said about them.',
  some: 'A part of this log holds no messages, only the host’s summaries of them.',
}

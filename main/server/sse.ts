/** One server-sent event. Latin-1 has one character for each byte, so the data goes out exactly. */
export function eventText({ event, id }: { event?: string; id?: string }, data: Uint8Array): Buffer {
  const fields = `${event === undefined ? '' : `event: ${event}\n`}${id === undefined ? '' : `id: ${id}\n`}data: `
  const lines = Buffer.from(data)
    .toString('latin1')
    .replace(/\r\n?|\n/g, '\ndata: ')
  return Buffer.concat([Buffer.from(fields), Buffer.from(`${lines}\n\n`, 'latin1')])
}

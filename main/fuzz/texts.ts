/**
 * The texts that are sent. They go to real tools, so free text holds nothing that makes a path, a host or a wildcard,
 * and an address is always one of those reserved for examples.
 */

/** The most characters in a generated text. */
export const LONGEST_TEXT = 10_000

export const PLAIN_CHARACTERS = [...'abcxyzABZ019']
export const ODD_CHARACTERS = [...' _-,\'"%#=+()[]{}<\n\t\0éßİя中\u0301\u200f😀']

/** Ends a quoted text in SQL, a shell or XPath. It is sent early, so that a short run tries it on every argument. */
export const QUOTE_TEXT = "a'b"

export const EDGE_TEXTS = [
  '',
  ' ',
  'é中😀',
  'a\'b"c\\d',
  'a\nb',
  '([{',
  '{{',
  '%s%',
  '0',
  'null',
  'constructor',
  'a\0b',
]

/** The ends of each format's range, and its less usual spellings. */
export const FORMAT_TEXTS = new Map([
  ['date', ['2024-02-29', '1970-01-01', '1969-12-31', '0001-01-01', '9999-12-31', '2038-01-20']],
  [
    'date-time',
    [
      '2024-02-29T23:59:59.999Z',
      '1970-01-01T00:00:00Z',
      '2026-03-29T02:30:00+05:45',
      '0001-01-01T00:00:00Z',
      '9999-12-31T23:59:59-12:00',
      '2026-01-31T09:30:00.123456789Z',
    ],
  ],
  ['time', ['00:00:00Z', '23:59:59.999Z', '12:00:00+05:45']],
  ['duration', ['PT0S', 'P1W', 'P1Y2M3DT4H5M6S', 'P9999Y']],
  ['email', ['a@b.invalid', 'first.last+tag@mail.example.invalid', "O'Neil@EXAMPLE.INVALID"]],
  ['hostname', ['a.invalid', 'A-1.b.example.invalid', `${'a'.repeat(63)}.invalid`]],
  ['ipv4', ['192.0.2.0', '198.51.100.7', '203.0.113.255']],
  ['ipv6', ['2001:db8::', '2001:DB8:0:0:0:0:0:1', '2001:db8:ffff:ffff:ffff:ffff:ffff:ffff']],
  ...['uri', 'url', 'uri-reference', 'iri'].map((format): [string, string[]] => [
    format,
    ['https://a.invalid', 'http://a.invalid:8080/b%20c/?d=e&d=#f', 'urn:example:a'],
  ]),
  [
    'uuid',
    [
      '00000000-0000-0000-0000-000000000000',
      'ffffffff-ffff-ffff-ffff-ffffffffffff',
      '3F2B8C1E-5D4A-4C6B-9E7F-1A2B3C4D5E6F',
    ],
  ],
  ['regex', ['', '^a+$', '[a-z]{2}']],
  ['base64', ['', 'YQ==', 'AAAA', '+/8=']],
])

/** A URL, or a path that leaves the working folder. None is made from a `pattern`, or by shrinking. */
export const leadsElsewhere = (text: string): boolean => /:\/\/|^[/\\~]|\.\./.test(text)

/** A part of a path or an address names another place, so such a text is never shortened. */
export const mayNamePlace = (text: string): boolean => /[/.:@]|^\\/.test(text)

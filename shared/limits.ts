const MiB = 1024 * 1024

/** The largest frame that is kept. A larger one is refused, and its size logged. */
export const MAX_FRAME_BYTES = 256 * MiB

/** The largest config file that is read. */
export const MAX_CONFIG_BYTES = 64 * MiB

/** The deepest JSON that is read into values (forms, diffs). Deeper frames are still logged and shown as text. */
export const MAX_JSON_DEPTH = 500

/** The most items that are read of a list, over all its pages, and the most messages of a batch. */
export const MAX_LIST_ITEMS = 200_000

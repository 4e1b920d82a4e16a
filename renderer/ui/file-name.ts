export const fileName = (path: string): string => path.replace(/^.*[\\/]/, '')

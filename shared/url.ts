export const isWebUrl = (text: string): boolean => /^https?:\/\//i.test(text) && URL.canParse(text)

// The reader's edit in each block of this page, if they have one, whether or not it could be saved.

export const ownCode = new Map<string, () => string | undefined>();

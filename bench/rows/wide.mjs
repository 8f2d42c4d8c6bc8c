export const wide = [];

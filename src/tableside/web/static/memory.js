// What the browser remembers: drafts and the theme. If it refuses to, they last as long as the page.
const unstored = new Map();

export function recall(key, otherwise = null) {
  try {
    return JSON.parse(unstored.get(key) ?? localStorage.getItem(key)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

export function remember(key, value) {
  unstored.delete(key);
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  } catch {
    if (value !== null) unstored.set(key, JSON.stringify(value));
  }
}

export function keysFrom(prefix) {
  const keys = [...unstored.keys()];
  try {
    keys.push(...Object.keys(localStorage));
  } catch {
    // Storage is blocked.
  }
  return [...new Set(keys)].filter((key) => key.startsWith(prefix));
}

// What this browser remembers: the pace, the last choice of game and seats, and the latest tables.

const TABLES_KEPT = 12;

export function recall(name, otherwise) {
  try {
    return JSON.parse(localStorage[name]) ?? otherwise;
  } catch {
    return otherwise;
  }
}

export const remember = (name, value) => (localStorage[name] = JSON.stringify(value));

function list(name, key, isListed) {
  const others = recall(name, []).filter((other) => other !== key);
  remember(name, (isListed ? [key, ...others] : others).slice(0, TABLES_KEPT));
}

export const rememberTable = (key) => list("tables", key, true);
export const forgetTable = (key) => list("tables", key, false);
export const rememberPause = (key, isPaused) => list("paused", key, isPaused);
export const isPaused = (key) => recall("paused", []).includes(key);

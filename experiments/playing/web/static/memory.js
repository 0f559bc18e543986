// What this browser remembers: the pace, the last choice of game and seats, and the latest tables.

const TABLES_KEPT = 5;

export function recall(name, otherwise) {
  try {
    return JSON.parse(localStorage[name]) ?? otherwise;
  } catch {
    return otherwise;
  }
}

export const remember = (name, value) => (localStorage[name] = JSON.stringify(value));
const otherTables = (key) => recall("tables", []).filter((other) => other !== key);
export const rememberTable = (key) => remember("tables", [key, ...otherTables(key)].slice(0, TABLES_KEPT));
export const forgetTable = (key) => remember("tables", otherTables(key));

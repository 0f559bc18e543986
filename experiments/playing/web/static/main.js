// The address says which page is open, so a reload comes back to it.

import { complain } from "./common.js";
import { openLobby } from "./lobby.js";
import { openReview } from "./review.js";
import { openTable } from "./table.js";

let leaving = new AbortController();

async function route() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const [, page, key, move] = location.hash.match(/^#(table|record)\/([\w-]+)(?:\/(\d+))?$/) ?? [];
  try {
    if (page === "table") await openTable(key, signal);
    else if (page === "record") await openReview(key, Number(move ?? 0), signal);
    else await openLobby(signal);
  } catch (error) {
    complain(error);
    if (page && !signal.aborted) await openLobby(signal).catch(complain);
  }
}

addEventListener("hashchange", route);
route();

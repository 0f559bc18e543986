// The address says which page is open, so a reload comes back to it.

import { $, api, complain, fill } from "./common.js";
import { guardGestures } from "./gestures.js";
import { openLobby, openPlayOn } from "./lobby.js";
import { openReview } from "./review.js";
import { openTable } from "./table.js";

let leaving = new AbortController();

async function route() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const [, page, key, move] = location.hash.match(/^#(table|record|play-on)\/([\w-]+)(?:\/(\d+))?$/) ?? [];
  try {
    if (page === "table") await openTable(key, signal);
    else if (page === "record") await openReview(key, Number(move ?? 0), signal);
    else if (page === "play-on") await openPlayOn(key, move && Number(move), signal);
    else await openLobby(signal);
  } catch (error) {
    complain(error);
    if (page && !signal.aborted) await openLobby(signal).catch(complain);
  }
}

async function showWhileCompiling() {
  const { compiling } = await api("status").catch(() => ({}));
  $("#compiling").hidden = !compiling;
  if (compiling) setTimeout(showWhileCompiling, 1000);
}

guardGestures();
addEventListener("hashchange", route);
addEventListener("pagehide", () => fill("#page")); // or the Back button could bring back a secret
addEventListener("pageshow", ({ persisted }) => persisted && route());
route();
showWhileCompiling();

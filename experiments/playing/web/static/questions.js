// A review's questions to the server, whose answers may be slow or out of date by the time they come.

import { api } from "./common.js";

// One request at a time. What was asked for meanwhile is fetched next, and all between is skipped.
// A reply that has `waited` is no answer yet: the question is put again or, if it has changed, called off.
export function latestOnly(path, asked, signal, show, callOff = () => {}) {
  let isBusy = false;
  return async function refresh() {
    if (isBusy) return;
    const question = asked();
    if (!question) return;
    isBusy = true;
    const reply = await api(path, question).catch((error) => ({ error }));
    const isLatest = () => !signal.aborted && JSON.stringify(question) === JSON.stringify(asked());
    const isWaiting = reply.waited !== undefined;
    if (isWaiting && !isLatest()) await callOff(question);
    isBusy = false;
    if (signal.aborted) return;
    show(reply, isLatest());
    if (isWaiting || !isLatest()) refresh();
  };
}

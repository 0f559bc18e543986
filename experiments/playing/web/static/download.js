// Saving a record. It is fetched first, since a plain link would fail in silence.

import { $, button, complain, element, fill, note, request } from "./common.js";
import { openDialog } from "./frame.js";

async function download(path, name) {
  const file = await request(path)
    .then((response) => response.blob())
    .catch((error) => Promise.reject(new Error(`Nothing was saved: ${error.message}.`)));
  const href = URL.createObjectURL(file);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const saveButton = (label, path, name) => button(label, () => download(path, name).catch(complain), "", "download");

export function offerToSave(path, { game, log }) {
  const words = [
    "To play on later, choose “Carry on a saved game” on the first page.",
    "The file holds the seed, so whoever reviews it can see this game's secrets.",
  ];
  const failure = element("section", { id: "unsaved", className: "warns", role: "alert" });
  const save = () =>
    download(`${path}/save`, `${game}-move-${log.length}.json`).then(
      () => $("#dialog").close(),
      (error) => fill("#unsaved", note(error.message, "")),
    );
  const paragraphs = [...words.map((line) => note(line, "")), failure];
  openDialog("Save this game", paragraphs, button("Save the file", save, "primary", "save-file"));
}

// What every page needs. Words from the server only ever become text nodes, never markup.

export const $ = (selector) => document.querySelector(selector);

export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const span = (className, ...children) => element("span", { className }, ...children);
export const note = (words, className = "muted") => element("p", { className }, words);
export const button = (label, onclick, className = "", id = "") =>
  element("button", { type: "button", onclick, className, id }, label);
export const fill = (selector, ...children) => $(selector).replaceChildren(...children.filter(Boolean));
export const template = (id) => document.getElementById(id).content.cloneNode(true);

export function select(choices, value, onchange, properties = {}) {
  const made = element("select", properties, ...choices.map(([key, label]) => new Option(label, key)));
  return Object.assign(made, { value, onchange: () => onchange(made.value) });
}

export function badge(seat, teams, seats) {
  const isSquare = teams === 2 && seat % 2 && seats > teams;
  return span(`badge team-${(seat % teams) % 4} ${isSquare ? "square" : ""}`, String(seat));
}

export const who = (view, seat) => [badge(seat, view.teams, view.names.length), element("b", {}, view.names[seat])];
export const sentence = (words) => words.charAt(0).toUpperCase() + words.slice(1);
export const percent = (share) => `${(100 * share).toFixed(1)}%`;

// The page's security policy forbids inline style, and its own style sheet sizes a picture.
export const picture = (source) =>
  new DOMParser().parseFromString(source.replace(/ style="[^"]*"/, ""), "image/svg+xml").documentElement;

// A file is sent as it is: parsing it here would round a 64-bit seed.
export async function request(path, body) {
  const content = body instanceof Blob ? body : JSON.stringify(body);
  const settings = body ? { method: "POST", headers: { "Content-Type": "application/json" }, body: content } : {};
  const response = await fetch(`api/${path}`, settings).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({ error: `the server failed (${response.status})` }));
  throw Object.assign(new Error(reply.error), reply, { status: response.status });
}

export const api = async (path, body) => (await request(path, body)).json();

let toastTimer;

export function complain(error) {
  Object.assign($("#toast"), { textContent: sentence(error.message), hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").hidden = true), 8000);
}

// Reads and writes the fragment of the page's address, which holds all that a link needs to show the same thing.

/** @returns {Address} */
export function address() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const first = parameters.get("user");
  return {
    view: parameters.get("view") ?? "",
    key: first ? [first, ...parameters.getAll("key")] : [],
    after: parameters.get("after") ?? undefined,
    explain: parameters.get("explain") ?? undefined,
    of: parameters.getAll("of"),
    limit: parameters.get("limit") ?? undefined,
  };
}

/** @param {Address} address */
export function href({ view, key, after, explain, of = [], limit }) {
  const parameters = [
    ["view", view || undefined],
    ...keyParameters(key),
    ["after", after],
    ["explain", explain],
    ...of.map((value) => ["of", value]),
    ["limit", limit],
  ].flatMap(([name = "", value]) => (value === undefined ? [] : [[name, value]]));
  return `#${new URLSearchParams(parameters)}`;
}

/** Returns the address without its explanation. */
export function lookUp() {
  const { view, key, after } = address();
  return { view, key, after };
}

/** Returns a key as the API takes it. */
export const keyParameters = (/** @type {string[]} */ key) => key.map((value, i) => [i ? "key" : "user", value]);

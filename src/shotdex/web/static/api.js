export function address(path, values = {}) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(values)) {
    for (const each of [value].flat()) if (each != null && each !== "") query.append(key, each);
  }
  return query.size ? `${path}?${query}` : path;
}

export async function request(path, { query, json, ...options } = {}) {
  if (json) {
    options.body = JSON.stringify(json);
    options.headers = { "Content-Type": "application/json" };
  }
  const response = await fetch(address(`/api/${path}`, query), options).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Error("The server does not answer. Is `shotdex serve` still running?");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Error(answer.error ?? `The server failed (${response.status}); its terminal says why.`);
}

export const api = async (path, options) => (await request(path, options)).json();
export const notesOf = (response) => JSON.parse(response.headers.get("Shotdex-Notes") ?? "[]");
export async function withNotes(path, options) {
  const response = await request(path, options);
  return [await response.json(), notesOf(response)];
}
export const ofVideo = (id, part = "") => `videos/${encodeURIComponent(id)}${part && `/${part}`}`;
export const mediaAddress = (id, part, query) => address(`/api/${ofVideo(id, part)}`, query);

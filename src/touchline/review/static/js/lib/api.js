// Requests to the room's server. Addresses are relative, so each carries the link's token.

export class Refusal extends Error {
  constructor(message, status) {
    super(message.replace(/^[a-z]+(?=[ ,])/, (word) => word[0].toUpperCase() + word.slice(1)));
    this.status = status;
  }
}

export async function api(method, path, body, { headers, signal } = {}) {
  const response = await fetch(`api/${path}`, {
    method,
    signal,
    headers: { "Content-Type": "application/json", ...headers },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Refusal("The review room is not running", 0);
  });
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new Refusal(detail ?? `The server failed (${response.status})`, response.status);
}

export const get = (path, signal) => api("GET", path, undefined, { signal });
export const query = (values) => `?${new URLSearchParams(values)}`;
export const footageUrl = (key) => `footage/${key}`;

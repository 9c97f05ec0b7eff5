// Requests to the room's server. Addresses are relative, so each carries the link's token.

// Characters. Browsers let a request of up to 64 kB outlive its page.
const LONGEST_KEPT_ALIVE = 16_000;

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function api(method, path, body, { headers, signal } = {}) {
  const file = body instanceof Blob;
  const content = file ? body : body && JSON.stringify(body);
  const response = await fetch(`api/${path}`, {
    method,
    signal,
    headers: { "Content-Type": `application/${file ? "octet-stream" : "json"}`, ...headers },
    body: content,
    keepalive: method === "PATCH" && content.length < LONGEST_KEPT_ALIVE,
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

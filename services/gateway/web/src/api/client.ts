import createClient from "openapi-fetch";
import createQueryHooks from "openapi-react-query";
import type { components, paths } from "@/api/schema";
import { createStore } from "@/store";

export type Schemas = components["schemas"];

/** The server's refusal, or with status 0 its silence. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    readonly requestId: string | null = null,
  ) {
    super(detail);
  }

  /** The same request may succeed later. */
  get passing() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}

const STORED = "rocksense.key";
export const key = createStore(localStorage.getItem(STORED));
key.subscribe(() => (key.get() ? localStorage.setItem(STORED, key.get()!) : localStorage.removeItem(STORED)));

/** Set when the server turns the key away, for the sign-in form to say so. */
export const keyRefused = createStore(false);
export const connected = createStore(true);

async function refusal(response: Response) {
  if (response.headers.get("content-type") !== "application/problem+json") {
    return new ApiError(response.status, "unexpected_reply", `HTTP ${response.status} ${response.statusText}`);
  }
  const problem: Schemas["Problem"] = await response.json();
  return new ApiError(response.status, problem.code, problem.detail, problem.request_id);
}

/** Every request carries the key, and any but a successful one throws an ApiError. */
export const api = createClient<paths>();
api.use({
  onRequest({ request }) {
    request.headers.set("Authorization", `Bearer ${key.get()}`);
  },
  async onResponse({ request, response }) {
    if (response.status === 401 && request.headers.get("Authorization") === `Bearer ${key.get()}`) {
      keyRefused.set(true);
      key.set(null);
    }
    if (!response.ok) throw await refusal(response);
  },
  onError({ request, error }) {
    if (request.signal.aborted) return;
    connected.set(false);
    return new ApiError(0, "no_connection", String(error));
  },
});

/** TanStack Query's hooks, typed by path: `$api.useQuery("get", "/v1/me")`. */
export const $api = createQueryHooks(api);

/** The body of a reply: `await body(api.GET("/v1/me"))`. */
export const body = async <T>(reply: Promise<{ data?: T }>) => (await reply).data as T;

/** Options that send bytes as they are: `api.POST(path, { params, ...binary(file) })`. */
export const binary = (content: Blob) => ({
  body: "" as never,
  bodySerializer: () => content,
  headers: { "Content-Type": "application/octet-stream" },
});

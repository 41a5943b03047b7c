import { api, ApiError, binary, body, type Schemas } from "@/api/client";

export type StoredFile = Schemas["File"];
export type UploadStage = "reading" | "sending" | "waiting" | "checking";
type OnProgress = (stage: UploadStage, done: number) => void;

const ONE_REQUEST_BYTES = 2 ** 22;
/** The server's own, which serves this page. */
const PART_BYTES = 2 ** 24;
const PARTS_AT_ONCE = 3;

export async function sha256(content: Blob) {
  const bytes = await content.arrayBuffer();
  // The browser's own is several times quicker, but exists only under https and on localhost.
  if (!isSecureContext) return (await import("@/api/sha256")).sha256(new Uint8Array(bytes));
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

const partOf = (file: File, number: number) => file.slice(number * PART_BYTES, (number + 1) * PART_BYTES);

async function hashParts(file: File, signal: AbortSignal, onProgress: OnProgress) {
  const hashes: string[] = [];
  while (hashes.length * PART_BYTES < file.size) {
    signal.throwIfAborted();
    onProgress("reading", (hashes.length * PART_BYTES) / file.size);
    hashes.push(await sha256(partOf(file, hashes.length)));
  }
  return hashes;
}

async function sendInParts(file: File, hashes: string[], signal: AbortSignal, onProgress: OnProgress) {
  // The key follows from the file, so dropping it again, even after a reload, finds the upload that was begun.
  const header = { "Idempotency-Key": await sha256(new Blob([...hashes, file.name])) };
  const begin = () =>
    body(api.POST("/v1/uploads", { params: { header }, body: { name: file.name, bytes: file.size }, signal }));
  const upload = await begin();
  const path = { upload_id: upload.id };
  const total = hashes.length;
  const missing = upload.file_id ? [] : [...upload.missing_parts];
  let sent = total - missing.length;
  onProgress("sending", sent / total);

  async function sendParts() {
    for (let number = missing.shift(); number !== undefined; number = missing.shift()) {
      const params = { path: { ...path, number }, query: { sha256: hashes[number]! } };
      await api.PUT("/v1/uploads/{upload_id}/parts/{number}", { params, signal, ...binary(partOf(file, number)) });
      onProgress("sending", ++sent / total);
    }
  }
  const senders = await Promise.allSettled(Array.from({ length: PARTS_AT_ONCE }, sendParts));
  for (const sender of senders) if (sender.status === "rejected") throw sender.reason;

  if (!upload.file_id) {
    let job = await body(api.POST("/v1/uploads/{upload_id}/complete", { params: { path }, signal }));
    while (!job.finished_at) {
      onProgress("checking", job.progress);
      job = await body(
        api.GET("/v1/jobs/{job_id}", { params: { path: { job_id: job.id }, query: { wait: 1 } }, signal }),
      );
    }
    if (job.status !== "succeeded")
      throw new ApiError(422, job.error?.code ?? job.status, job.error?.detail ?? job.status);
  }
  const file_id = upload.file_id ?? (await begin()).file_id!;
  return body(api.GET("/v1/files/{file_id}", { params: { path: { file_id } }, signal }));
}

/** Sends whatever the server lacks of a file. It waits out a lost connection, and carries on where it stopped. */
export async function uploadFile(
  file: File,
  onProgress: OnProgress = () => {},
  signal = new AbortController().signal,
): Promise<StoredFile> {
  const hashes = file.size > ONE_REQUEST_BYTES && (await hashParts(file, signal, onProgress));
  for (;;) {
    try {
      if (hashes) return await sendInParts(file, hashes, signal, onProgress);
      onProgress("sending", 0);
      return await body(api.POST("/v1/files", { params: { query: { name: file.name } }, signal, ...binary(file) }));
    } catch (error) {
      if (!(error instanceof ApiError && error.passing)) throw error;
      // A browser reports a file that has since changed on disk as a network error. Reading it tells the two apart.
      await file.slice(0, 1).arrayBuffer();
      onProgress("waiting", 0);
      await new Promise((resume) => setTimeout(resume, 1500));
      signal.throwIfAborted();
    }
  }
}

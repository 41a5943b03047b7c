import { api, ApiError, binary, body, type Schemas } from "@/api/client";

export type StoredFile = Schemas["File"];
export type UploadStage = "reading" | "sending" | "waiting" | "checking";
type OnProgress = (stage: UploadStage, done: number) => void;

const ONE_REQUEST_BYTES = 2 ** 22;
const READ_BYTES = 2 ** 22;
const PARTS_AT_ONCE = 3;

// crypto.subtle exists only under https, and cannot hash a file piece by piece.
async function sha256(content: Blob, signal: AbortSignal, onProgress?: (done: number) => void) {
  const hash = await (await import("@/api/sha256")).createSHA256();
  for (let start = 0; start < content.size; start += READ_BYTES) {
    signal.throwIfAborted();
    onProgress?.(start / content.size);
    hash.update(new Uint8Array(await content.slice(start, start + READ_BYTES).arrayBuffer()));
  }
  return hash.digest();
}

async function sendInParts(file: File, id: string, signal: AbortSignal, onProgress: OnProgress) {
  // The key follows from the file, so dropping it again, even after a reload, finds the upload that was begun.
  const header = { "Idempotency-Key": await sha256(new Blob([id, file.name]), signal) };
  const upload = await body(
    api.POST("/v1/uploads", { params: { header }, body: { name: file.name, bytes: file.size, sha256: id }, signal }),
  );
  const path = { upload_id: upload.id };
  const total = Math.ceil(file.size / upload.part_bytes);
  const missing = upload.file_id ? [] : [...upload.missing_parts];
  let sent = total - missing.length;
  onProgress("sending", sent / total);

  async function sendParts() {
    for (let number = missing.shift(); number !== undefined; number = missing.shift()) {
      const part = file.slice(number * upload.part_bytes, (number + 1) * upload.part_bytes);
      const params = { path: { ...path, number }, query: { sha256: await sha256(part, signal) } };
      await api.PUT("/v1/uploads/{upload_id}/parts/{number}", { params, signal, ...binary(part) });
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
  return body(api.GET("/v1/files/{file_id}", { params: { path: { file_id: id } }, signal }));
}

/** Sends whatever the server lacks of a file. It waits out a lost connection, and carries on where it stopped. */
export async function uploadFile(
  file: File,
  onProgress: OnProgress = () => {},
  signal = new AbortController().signal,
): Promise<StoredFile> {
  const id = file.size > ONE_REQUEST_BYTES && (await sha256(file, signal, (done) => onProgress("reading", done)));
  for (;;) {
    try {
      if (id) return await sendInParts(file, id, signal, onProgress);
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

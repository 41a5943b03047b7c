import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "react-router";
import { api, body, type Schemas } from "@/api/client";
import { queries, useAction } from "@/api/queries";
import { jobAddress } from "@/shell/views";

export type Job = Schemas["Job"];
export const ofJob = (id: string) => ({ path: { job_id: id } });

/** A job, kept up to date until it ends. The server holds each reply for a moment, so the end shows at once. */
export function useJob(id: string) {
  return useQuery({
    queryKey: ["job", id],
    queryFn: ({ signal, queryKey }) => {
      const query = { wait: queries.getQueryData(queryKey) ? 0.7 : 0 };
      return body(api.GET("/v1/jobs/{job_id}", { params: { ...ofJob(id), query }, signal }));
    },
    refetchInterval: ({ state }) => (state.data?.finished_at || state.error ? false : 30),
  });
}

/** A finished job's result, which never changes. */
export function useResult<Result>(id: string | undefined) {
  return useQuery({
    queryKey: ["result", id],
    queryFn: async () => (await body(api.GET("/v1/jobs/{job_id}/result", { params: ofJob(id!) }))) as Result,
    enabled: id !== undefined,
    staleTime: "static",
    structuralSharing: false,
  });
}

/** Submits a job and opens its address. Show `error` beside the form. */
export function useStartJob<Input = void>(submit: (input: Input) => Promise<{ data?: Job }>) {
  const navigate = useNavigate();
  return useAction((input: Input) => body(submit(input)), {
    inline: true,
    onSuccess(job) {
      queries.setQueryData(["job", job.id], job);
      void navigate(jobAddress(job));
    },
  });
}

async function oldestResult(kind: string) {
  for (let after = 0; ;) {
    const page = await body(
      api.GET("/v1/jobs", { params: { query: { kind, status: "succeeded", limit: 1000, after } } }),
    );
    if (page.next === null) return page.items.at(-1) ?? null;
    after = page.next;
  }
}

/** A server's first result may be a user's own. The demo's are of simulated models, and of the paper's field cases. */
async function isExample({ kind, params }: Job) {
  if (kind === "liability.grade") {
    const path = { file_id: (params.table as Schemas["TableRef"]).file_id };
    return (await body(api.GET("/v1/files/{file_id}", { params: { path } }))).name === "field-cases.csv";
  }
  if (!params.model_id) return false;
  const path = { model_id: params.model_id as string };
  return (await body(api.GET("/v1/models/{model_id}", { params: { path } }))).simulated;
}

/** The job of a kind's worked example; null while one may yet come, and then false. The demo runs its examples first. */
export function useExample(kind: string) {
  return useQuery({
    queryKey: ["example", kind],
    async queryFn() {
      const job = await oldestResult(kind);
      return job && (await isExample(job)) && job;
    },
    staleTime: ({ state }) => (state.data == null ? 0 : "static"),
    refetchInterval: ({ state }) => (state.data == null ? 3000 : false),
  });
}

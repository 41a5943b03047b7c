import { $api, api, type Schemas } from "@/api/client";
import type { Job } from "@/api/jobs";
import { useList } from "@/api/queries";

export type Model = Schemas["Model"];
export type Validation = Schemas["FailureTraining"]["validation"];
/** What a validation and a later evaluation have in common. */
export type Assessment = Omit<Validation, "folds" | "recall_costs" | "calibration">;

export const ofModel = (id: string) => ({ path: { model_id: id } });

/** The share of the peak load at which a failure model's hazard begins. */
export const criticalRatio = ({ manifest }: Schemas["ModelDetail"]) =>
  (manifest.settings.training as { critical_ratio?: number } | undefined)?.critical_ratio;

export const useModels = (task?: Model["task"]) =>
  useList(["models", task], (page) => api.GET("/v1/models", { params: { query: { ...page, task } } }));

export const useModel = (id: string | null | undefined) =>
  $api.useQuery("get", "/v1/models/{model_id}", { params: ofModel(id ?? "") }, { enabled: Boolean(id) });

export const useJobsOf = (kind: string) =>
  useList(["jobs", "all of", kind], (page) => api.GET("/v1/jobs", { params: { query: { ...page, kind } } }));

/** The request for the paper's analyses of what a training job was given. */
export function analysisOf({ params: { specimens, settings, features, clock } }: Job) {
  return {
    specimens,
    features,
    clock,
    settings: { ...(settings as object), recipe: "paper" },
  } as Schemas["FailureAnalysisRequest"];
}
